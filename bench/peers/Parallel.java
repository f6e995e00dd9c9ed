import io.confluent.parallelconsumer.PCRetriableException;
import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelEoSStreamProcessor;
import io.confluent.parallelconsumer.reactor.ReactorProcessor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Confluent's Parallel Consumer in key order. Values are decoded on its workers. */
final class Parallel {
  private static final ObjectReader READER = new JsonMapper().readerFor(Loan.class);

  private Parallel() {}

  private static ParallelConsumerOptions<String, byte[]> options(Arguments arguments, String group) {
    var properties = arguments.consumerProperties(group);
    return ParallelConsumerOptions.<String, byte[]>builder()
        .consumer(new KafkaConsumer<>(properties, new StringDeserializer(), new ByteArrayDeserializer()))
        .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
        .maxConcurrency(arguments.number("concurrency"))
        .messageBufferSize(arguments.number("buffer"))
        .batchSize(arguments.number("batch", 1))
        .commitInterval(Duration.ofSeconds(1))
        .defaultMessageRetryDelay(Duration.ofSeconds(1))
        .build();
  }

  static AutoCloseable start(Arguments arguments, String group, Tally tally) {
    Duration wait = Duration.ofMillis(arguments.number("wait_ms", 0));
    List<String> topics = List.of(arguments.text("topic"));
    if (arguments.text("mode", "blocking").equals("async")) {
      var processor = new ReactorProcessor<>(options(arguments, group), Schedulers::immediate);
      processor.subscribe(topics);
      processor.react(polled -> {
        Loan loan = READER.readValue(polled.value());
        return Mono.delay(wait).doOnNext(tick -> tally.handle(loan));
      });
      return processor;
    }
    var processor = new ParallelEoSStreamProcessor<>(options(arguments, group));
    processor.subscribe(topics);
    processor.poll(polled -> polled.forEach(record -> {
      Loan loan = READER.readValue(record.value());
      if (!wait.isZero()) sleep(wait);
      try {
        tally.handle(loan);
      } catch (Tally.NotYet notYet) {
        throw new Retry();
      }
    }));
    return processor;
  }

  private static final class Retry extends PCRetriableException {
    @Override
    public Throwable fillInStackTrace() {
      return this;
    }
  }

  private static void sleep(Duration wait) {
    long end = System.nanoTime() + wait.toNanos();
    for (long left = wait.toNanos(); left > 0; left = end - System.nanoTime()) LockSupport.parkNanos(left);
  }
}
