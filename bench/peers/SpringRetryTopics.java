import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationSupport;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Spring Kafka's retry topics, set up by the bean that @RetryableTopic stands for. They give up key order. */
public final class SpringRetryTopics {
  @EnableKafka
  @Configuration(proxyBeanMethods = false)
  public static class Support extends RetryTopicConfigurationSupport {
    @Override
    protected void configureCustomizers(CustomizersConfigurer customizers) {
      customizers.customizeErrorHandler(handler -> handler.setSeekAfterError(false));
      customizers.customizeDeadLetterPublishingRecoverer(recoverer -> recoverer.setVerifyPartition(false));
    }
  }

  public record Listener(String topic, Tally tally) {
    @KafkaListener(topics = "#{__listener.topic()}")
    public void listen(ConsumerRecord<String, Loan> record) {
      tally.handle(record.value());
    }
  }

  private SpringRetryTopics() {}

  static AutoCloseable start(Arguments arguments, String group, Tally tally) {
    var producers = SpringContainer.producers(arguments);
    RetryTopicConfiguration retries = RetryTopicConfigurationBuilder.newInstance()
        .fixedBackOff(1000)
        .maxAttempts(2)
        .retryTopicSuffix("." + group + ".retry")
        .doNotConfigureDlt()
        .autoCreateTopicsWith(arguments.number("partitions"), (short) 1)
        .create(new KafkaTemplate<>(producers));

    var context = new AnnotationConfigApplicationContext();
    context.register(Support.class);
    context.registerBean(ProducerFactory.class, () -> producers);
    context.registerBean(KafkaAdmin.class, () -> new KafkaAdmin(Map.of("bootstrap.servers", arguments.text("brokers"))));
    context.registerBean(TaskScheduler.class, ThreadPoolTaskScheduler::new);
    context.registerBean(RetryTopicConfiguration.class, () -> retries);
    context.registerBean(
        "kafkaListenerContainerFactory",
        ConcurrentKafkaListenerContainerFactory.class,
        () -> SpringContainer.containers(arguments, group));
    context.registerBean(Listener.class, () -> new Listener(arguments.text("topic"), tally));
    context.refresh();
    return context;
  }
}
