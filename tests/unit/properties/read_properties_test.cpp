#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "../../support/mutate.hpp"
#include "../../support/scratch_file.hpp"
#include "kafka/properties/stores.hpp"
#include "lazaret/options.hpp"

// Stores that keytool wrote are read in tests/e2e/run/test_security.py.

namespace lazaret {
namespace {

using namespace std::string_literals;
using test_support::ScratchFile;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kScram = "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required ";

struct Reading {
  Properties properties;
  std::string error;
  std::string log;
};

Reading read_text(std::string_view text) {
  Reading reading;
  const auto result = read_properties(ScratchFile(text).path(), [&](LogLevel level, std::string_view line) {
    reading.log.append(level == LogLevel::info ? "info: " : "warning: ").append(line);
  });
  reading.properties = result.value_or(Properties{});
  if (!result) reading.error = result.error().message;
  return reading;
}

TEST(Properties, ReadsJavaSyntaxAsPeopleSaveIt) {
  const auto reading = read_text(
      "\xef\xbb\xbf# comment \\\r\n! another\r\n\r\n  Bootstrap.Servers : a:1,\\\r\n    b:2  \r\n"
      "security.protocol SASL_SSL\rclient.rack=\\u4e2d\\ud83d\\ude00\\=\\\\");
  EXPECT_EQ(
      reading.properties,
      (Properties{{"bootstrap.servers", "a:1,b:2"}, {"security.protocol", "SASL_SSL"}, {"client.rack", "中😀=\\"}}))
      << reading.error;
}

TEST(Properties, KeepsBackslashesInALibrdkafkaFile) {
  EXPECT_EQ(read_text("sasl.password=a\\tb\\\nsasl.mechanisms=PLAIN").properties,
            (Properties{{"sasl.password", "a\\tb\\"}, {"sasl.mechanism", "PLAIN"}}));
}

TEST(Properties, TokenisesTheJaasLine) {
  const auto reading =
      read_text(kScram + "\\\n  /* who */ username = svc \\\n  password=\"a b;c=\\\\\"d'//\" ; // done");
  EXPECT_EQ(reading.properties, (Properties{{"sasl.username", "svc"}, {"sasl.password", "a b;c=\"d'//"}}))
      << reading.error;
}

TEST(Properties, TranslatesOAuthAndKerberos) {
  EXPECT_EQ(read_text("sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer."
                      "OAuthBearerLoginCallbackHandler\n"
                      "sasl.jaas.config=x.OAuthBearerLoginModule required clientId='a' clientSecret='b' "
                      "extension_pool='p' extension_cluster='c';")
                .properties,
            (Properties{{"sasl.oauthbearer.method", "oidc"},
                        {"sasl.oauthbearer.client.id", "a"},
                        {"sasl.oauthbearer.client.secret", "b"},
                        {"sasl.oauthbearer.extensions", "cluster=c,pool=p"}}));
  EXPECT_EQ(read_text("sasl.jaas.config=x.Krb5LoginModule required useKeyTab=true keyTab=\"/k\" principal=\"p@R\";")
                .properties,
            (Properties{{"sasl.kerberos.keytab", "/k"}, {"sasl.kerberos.principal", "p@R"}}));
}

TEST(Properties, TranslatesNamesAndValuesThatDiffer) {
  EXPECT_EQ(read_text("ssl.endpoint.identification.algorithm=\nfetch.max.wait.ms=7\n"
                      "partition.assignment.strategy=a.CooperativeStickyAssignor, a.RangeAssignor")
                .properties,
            (Properties{{"ssl.endpoint.identification.algorithm", "none"},
                        {"fetch.wait.max.ms", "7"},
                        {"partition.assignment.strategy", "range"}}));
}

TEST(Properties, GivesInlinePemItsLinesBack) {
  const std::string line(64, 'A');
  EXPECT_EQ(
      read_text("ssl.truststore.certificates=-----BEGIN CERTIFICATE----- \\\n " + line +
                "\\\n BB== \\\n -----END CERTIFICATE-----")
          .properties,
      (Properties{{"ssl.ca.pem", "-----BEGIN CERTIFICATE-----\n" + line + "\nBB==\n-----END CERTIFICATE-----\n"}}));
}

TEST(Properties, ResolvesFileAndEnvironmentProviders) {
  const ScratchFile secrets("user=svc\n");
  setenv("PROPERTIES_TEST_PASSWORD", "p${x}", 1);
  const auto reading = read_text(
      "config.providers=f,env\nconfig.providers.f.class=a.FileConfigProvider\nconfig.providers.env.class=a."
      "EnvVarConfigProvider\n" +
      kScram + "username=\"${f:" + secrets.path() + ":user}\" password=\"${env:PROPERTIES_TEST_PASSWORD}${y}\";");
  EXPECT_EQ(reading.properties, (Properties{{"sasl.username", "svc"}, {"sasl.password", "p${x}${y}"}}))
      << reading.error;
}

TEST(Properties, SaysWhatItSkipsAndWarnsOfSecurityKeys) {
  const auto reading = read_text("value.deserializer=x\nenable.auto.commit=true\nssl.protocol=TLSv1.3\n");
  EXPECT_EQ(reading.properties, Properties{});
  EXPECT_THAT(reading.log,
              ::testing::ContainsRegex("info: .*enable.auto.commit, value.deserializer.*warning: .*ssl.protocol"));
}

TEST(Properties, ErrorsNameTheLineAndNeverTheSecret) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"\nsecurity.protocl=hunter2", ":2: security.protocl is not a setting"},
      {kScram + "username=\"u\" password=\"hunter2\"", "must end with a semicolon"},
      {kScram + "username=\"u\" password=\"hunter2;", "option 2 is not"},
      {kScram + "password=\"hunter2\";", "both username and password"},
      {kScram + "username=u password=hunter2 tokenauth=true;", "delegation tokens"},
      {kScram + "username=u password=\"${env:hunter2}\";", "config.providers.env.class is not set"},
      {"client.rack=a\nhunter2", ":2: this is not a known name=value"},
      {"ssl.key.password=\\user-hunter2", ":1: \\u needs four hex digits"},
      {"sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;", "IAMLoginModule is Java code"},
      {"sasl.client.callback.handler.class=my.Handler", "my.Handler is Java code"},
      {"ssl.truststore.location=/no/such.jks\nssl.truststore.password=hunter2", "cannot read /no/such.jks"},
      {"ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nhunter2", "not whole PEM"},
      {"session.timeout.ms=soon", "session.timeout.ms"},
      {"bootstrap.servers=a\nmetadata.broker.list=b", "a different value"},
      {"a\0b\0"s, "save it as UTF-8"},
  };
  for (const auto& [text, cause] : files) {
    EXPECT_THAT(read_text(text).error, AllOf(HasSubstr(cause), Not(HasSubstr("hunter2")))) << text;
  }
}

TEST(Properties, DamagedFilesGiveSettingsOrAnErrorWithoutTheSecret) {
  const auto sample = "bootstrap.servers=a:1,\\\n b:2\nclient.rack=\\u00e9${x}\n" + kScram +
                      "\\\n username='u' /* c */ password=\"hunter2\";\n"
                      "ssl.truststore.certificates=-----BEGIN X----- AA -----END X-----\n";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int accepted = 0;
  for (int i = 0; i < 1500; ++i) {
    const auto text = test_support::mutated(sample, "\\\"'\n=;:u${}-/* ", random);
    const auto reading = read_text(text);
    ASSERT_THAT(reading.error + reading.log, Not(HasSubstr("hunter2"))) << text;
    accepted += reading.error.empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 50);
  EXPECT_LT(accepted, 1450);
}

TEST(Stores, DamagedJksGivesContentOrAnError) {
  const auto alias_and_date = "\0\1a"s + std::string(8, '\0');
  const auto certificate = "\0\5X.509\0\0\0\3der"s;
  const auto sample = "\xfe\xed\xfe\xed\0\0\0\2\0\0\0\2"s + "\0\0\0\2"s + alias_and_date + certificate + "\0\0\0\1"s +
                      alias_and_date + "\0\0\0\3key\0\0\0\1"s + certificate + std::string(20, 'x');
  const std::string pem = "-----BEGIN CERTIFICATE-----\nZGVy\n-----END CERTIFICATE-----\n";
  EXPECT_EQ(kafka::open_store(sample, {})->trusted, pem + pem);
  EXPECT_THAT(kafka::open_store(sample, {.store = "wrong"}).error().message, HasSubstr("password is wrong"));

  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 3000; ++i) {
    const auto bytes = test_support::mutated(sample, "\0\1\2\xff"s, random);
    const auto content = kafka::open_store(bytes, {.key = i % 2 == 0 ? std::optional("k"s) : std::nullopt});
    ASSERT_TRUE(content ? content->key.empty() : !content.error().message.empty());
  }
}

}  // namespace
}  // namespace lazaret
