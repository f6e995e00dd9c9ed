import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListener;
import tools.jackson.databind.json.JsonMapper;

/** A Spring listener that posts each value as it is, over kept-alive connections, with no headers of its own. */
final class SpringPoster {
  private static final JsonMapper MAPPER = new JsonMapper();

  private SpringPoster() {}

  private static void post(URL url, byte[] body) {
    try {
      var request = (HttpURLConnection) url.openConnection();
      request.setDoOutput(true);
      request.setRequestProperty("Content-Type", "application/json");
      request.getOutputStream().write(body);
      request.getInputStream().close();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static AutoCloseable start(Arguments arguments, String group, Tally tally) throws Exception {
    System.setProperty("http.maxConnections", "64");
    URL url = URI.create(arguments.text("url")).toURL();
    var properties = new ContainerProperties(arguments.text("topic"));
    properties.setSyncCommits(false);
    properties.setMicrometerEnabled(false);
    properties.setPollTimeout(50);
    properties.setMessageListener((MessageListener<String, byte[]>) (ConsumerRecord<String, byte[]> record) -> {
      post(url, record.value());
      tally.handle(MAPPER.readValue(record.value(), Loan.class));
    });
    var consumers = new DefaultKafkaConsumerFactory<String, byte[]>(
        arguments.consumerProperties(group), StringDeserializer::new, ByteArrayDeserializer::new);
    var container = new ConcurrentMessageListenerContainer<>(consumers, properties);
    container.setConcurrency(arguments.number("concurrency", 1));
    container.start();
    return container::stop;
  }
}
