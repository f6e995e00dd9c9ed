import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** RocketMQ's push consumer, pulling or popping. Poison goes straight to the group's dead-letter topic. */
final class RocketPush {
  private static final ObjectReader READER = new JsonMapper().readerFor(Loan.class);
  private static final int NO_RETRY = -1;

  private RocketPush() {}

  @SuppressWarnings("deprecation") // A listener of batches has no other way to dead-letter one message.
  private static boolean handle(DefaultMQPushConsumer consumer, MessageExt message, Tally tally) {
    try {
      tally.handle(READER.readValue(message.getBody()));
    } catch (JacksonException | Tally.Rejected poison) {
      try {
        consumer.sendMessageBack(message, NO_RETRY, message.getBrokerName());
      } catch (Exception unsent) {
        return false;
      }
    }
    return true;
  }

  static AutoCloseable start(Arguments arguments, String group, Tally tally) throws Exception {
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(group);
    consumer.setNamesrvAddr(arguments.text("brokers"));
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setClientRebalance(arguments.text("mode").equals("pull")); // Otherwise the broker has it pop.
    consumer.setConsumeThreadMin(arguments.number("concurrency"));
    consumer.setConsumeThreadMax(arguments.number("concurrency"));
    consumer.setPullBatchSize(arguments.number("batch"));
    consumer.setPullBatchSizeInBytes(4 << 20);
    consumer.setConsumeMessageBatchMaxSize(arguments.number("batch"));
    consumer.setPullThresholdForQueue(arguments.number("ahead"));
    consumer.setConsumeConcurrentlyMaxSpan(65_535);
    consumer.setPopThresholdForQueue(arguments.number("ahead"));
    consumer.subscribe(arguments.text("topic"), "*");
    consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
      for (MessageExt message : messages) {
        if (!handle(consumer, message, tally)) return ConsumeConcurrentlyStatus.RECONSUME_LATER;
      }
      return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    });
    consumer.start();
    return consumer::shutdown;
  }
}
