import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.serializer.DelegatingByTypeSerializer;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.util.backoff.FixedBackOff;
import tools.jackson.databind.json.JsonMapper;

/** Spring Kafka's listener container, called directly: that is cheaper than through @KafkaListener. */
final class SpringContainer {
  private static final JsonMapper MAPPER = new JsonMapper();

  private SpringContainer() {}

  static ConcurrentKafkaListenerContainerFactory<String, Loan> containers(Arguments arguments, String group) {
    var containers = new ConcurrentKafkaListenerContainerFactory<String, Loan>();
    containers.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
        arguments.consumerProperties(group),
        StringDeserializer::new,
        () -> new ErrorHandlingDeserializer<>(new JacksonJsonDeserializer<>(Loan.class, MAPPER, false))));
    containers.setConcurrency(arguments.number("concurrency", 1));
    ContainerProperties properties = containers.getContainerProperties();
    properties.setAckMode(ContainerProperties.AckMode.BATCH);
    properties.setSyncCommits(false);
    properties.setMicrometerEnabled(false);
    properties.setPollTimeout(50);
    return containers;
  }

  static DefaultKafkaProducerFactory<String, Object> producers(Arguments arguments) {
    return new DefaultKafkaProducerFactory<>(
        Map.of("bootstrap.servers", arguments.text("brokers"), "acks", "all", "linger.ms", 0),
        new StringSerializer(),
        new DelegatingByTypeSerializer(Map.of(
            byte[].class, new ByteArraySerializer(), Loan.class, new JacksonJsonSerializer<>(MAPPER).noTypeInfo())));
  }

  private static DefaultErrorHandler deadLetters(Arguments arguments, String group, KafkaTemplate<?, ?> template)
      throws Exception {
    String topic = arguments.text("topic") + "." + group + ".quarantine";
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", arguments.text("brokers")))) {
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
    }
    template.partitionsFor(topic); // Connects before the clock starts.
    var recoverer = new DeadLetterPublishingRecoverer(template, (record, error) -> new TopicPartition(topic, 0));
    recoverer.setVerifyPartition(false);
    var handler = new DefaultErrorHandler(recoverer, new FixedBackOff(0, 0));
    handler.addNotRetryableExceptions(Tally.Rejected.class);
    handler.setSeekAfterError(false);
    return handler;
  }

  static AutoCloseable start(Arguments arguments, String group, Tally tally) throws Exception {
    var producers = producers(arguments);
    var container = containers(arguments, group).createContainer(arguments.text("topic"));
    if (arguments.number("poison", 0) > 0) {
      container.setCommonErrorHandler(deadLetters(arguments, group, new KafkaTemplate<>(producers)));
    }
    if (arguments.text("mode", "record").equals("batch")) {
      container.setupMessageListener(
          (BatchMessageListener<String, Loan>) records -> records.forEach(record -> tally.handle(record.value())));
    } else {
      container.setupMessageListener((MessageListener<String, Loan>) record -> tally.handle(record.value()));
    }
    container.start();
    return () -> {
      container.stop();
      producers.destroy();
    };
  }
}
