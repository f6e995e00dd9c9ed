import java.util.Map;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.util.backoff.FixedBackOff;

/** A listener that knows nothing of Lazaret, and retries a failure for ever. Arguments: brokers, topic, group. */
public class Billing {
  public static void main(String[] arguments) throws InterruptedException {
    Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0], "group.id", arguments[2],
        "auto.offset.reset", "earliest", "fetch.max.wait.ms", 200, "heartbeat.interval.ms", 300);
    var properties = new ContainerProperties(arguments[1]);
    properties.setPollTimeout(200);
    properties.setMessageListener((MessageListener<String, String>) order -> {
      if (order.value().contains("twelve")) throw new IllegalArgumentException("the amount is not a number");
    });
    var container = new ConcurrentMessageListenerContainer<>(
        new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), new StringDeserializer()), properties);
    // A thread for each partition: a failing record can starve the other partitions of its thread.
    container.setConcurrency(32);
    container.setCommonErrorHandler(new DefaultErrorHandler(new FixedBackOff(50, FixedBackOff.UNLIMITED_ATTEMPTS)));
    Runtime.getRuntime().addShutdownHook(new Thread(container::stop));
    container.start();
    Thread.currentThread().join();
  }
}
