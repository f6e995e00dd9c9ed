#include "app/option.hpp"

namespace lazaret::app {

const OptionTable& common_options() {
  static const OptionTable options{
      {.name = "bootstrap-server",
       .value = "HOST:PORT",
       .help = "Kafka brokers, separated by commas",
       .repeat = Repeat::commas,
       .letter = 'b',
       .excludes = "namesrv"},
      {.name = "namesrv", .value = "HOST:PORT", .help = "RocketMQ name servers, separated by commas or semicolons"},
      {.name = "command-config",
       .type = Type::path,
       .help = "Client settings: a Java client.properties, a librdkafka file, or RocketMQ's keys",
       .letter = 'F'},
      {.name = "property",
       .value = "KEY=VALUE",
       .help = "One client setting; Kafka's go by their librdkafka names",
       .repeat = Repeat::yes,
       .letter = 'X',
       .flag_only = true,
       .secret = true},
      {.name = "config", .type = Type::path, .help = "A TOML file of settings"},
      {.name = "store",
       .type = Type::path,
       .value = "PATH|URL",
       .help = "The case store: a SQLite file or a PostgreSQL URL"},
      {.name = "operator", .value = "NAME", .help = "Your name for the audit trail, recorded beside your login"},
      {.name = "output",
       .type = Type::choice,
       .value = "table|json|jsonl",
       .help = "How to print",
       .fallback = "table"},
      {.name = "show-config",
       .type = Type::flag,
       .help = "Print each setting and where it came from, and do nothing else",
       .flag_only = true},
  };
  return options;
}

const OptionTable& change_options() {
  static const OptionTable options{
      {.name = "execute",
       .type = Type::flag,
       .help = "Make the change. Without this, it is only shown",
       .flag_only = true,
       .needs = "reason"},
      {.name = "reason", .help = "Why, for the audit trail", .flag_only = true},
  };
  return options;
}

}  // namespace lazaret::app
