import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.FixedBackOff;

/** Two listeners that know nothing of Lazaret: one with a plain dead-letter topic, and one with retry topics. */
@Configuration
@EnableKafka
public class Shop {
  private static final String BROKERS = System.getProperty("brokers");

  public static void main(String[] arguments) throws InterruptedException {
    new AnnotationConfigApplicationContext(Shop.class);
    Thread.currentThread().join();
  }

  @KafkaListener(topics = "${plain}", groupId = "${plain}-group")
  void plain(byte[] order) {
    handle(order);
  }

  @RetryableTopic(attempts = "3", backOff = @BackOff(delay = 50), autoCreateTopics = "false",
      autoStartDltHandler = "false", dltStrategy = DltStrategy.FAIL_ON_ERROR)
  @KafkaListener(topics = "${retried}", groupId = "${retried}-group")
  void retried(byte[] order) {
    handle(order);
  }

  private static void handle(byte[] order) {
    String text = new String(order, StandardCharsets.UTF_8);
    if (text.contains(":-")) throw new IllegalArgumentException("negative amount in order " + text.replaceAll("\\D", ""));
    System.out.println("handled " + text);
  }

  @Bean
  KafkaTemplate<byte[], byte[]> template() {
    Map<String, Object> settings = Map.of("bootstrap.servers", BROKERS);
    return new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<byte[], byte[]> kafkaListenerContainerFactory() {
    Deserializer<byte[]> objectsOnly = (topic, bytes) -> {
      if (bytes[0] != '{') throw new SerializationException("not an object");
      return bytes;
    };
    Map<String, Object> settings = Map.of("bootstrap.servers", BROKERS, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50);
    var factory = new ConcurrentKafkaListenerContainerFactory<byte[], byte[]>();
    factory.setConsumerFactory(
        new DefaultKafkaConsumerFactory<>(settings, new ByteArrayDeserializer(), new ErrorHandlingDeserializer<>(objectsOnly)));
    factory.setCommonErrorHandler(new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template()), new FixedBackOff(0, 1)));
    factory.getContainerProperties().setPollTimeout(50);
    return factory;
  }

  @Bean
  TaskScheduler scheduler() {
    return new ThreadPoolTaskScheduler();
  }
}
