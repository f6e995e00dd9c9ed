import com.alibaba.fastjson2.JSONObject;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;

/** Push consumers that know nothing of Lazaret, and fail on every body that contains a given text. */
class Consumers {
  private record Running(DefaultMQPushConsumer consumer, String poison, Queue<Object> handled, AtomicInteger failures) {
    boolean handle(MessageExt message) {
      if (poison != null && new String(message.getBody(), StandardCharsets.UTF_8).contains(poison)) {
        failures.incrementAndGet();
        return false;
      }
      return handled.add(Messages.describe(message, message.getBrokerName()));
    }
  }

  private final Map<String, Running> running = new HashMap<>();
  private final String nameServer;
  private final RPCHook hook;

  Consumers(String nameServer, RPCHook hook) {
    this.nameServer = nameServer;
    this.hook = hook;
  }

  String start(JSONObject request) throws Exception {
    String id = UUID.randomUUID().toString();
    var consumer = new DefaultMQPushConsumer(request.getString("group"), hook, new AllocateMessageQueueAveragely());
    var each = new Running(consumer, request.getString("poison"), new ConcurrentLinkedQueue<>(), new AtomicInteger());
    consumer.setNamesrvAddr(nameServer);
    consumer.setInstanceName(id);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setPersistConsumerOffsetInterval(200);
    consumer.setPollNameServerInterval(500);
    consumer.setConsumeThreadMin(4);
    consumer.subscribe(request.getString("topic"), request.getString("tags"));
    if (request.getBooleanValue("orderly")) {
      consumer.setSuspendCurrentQueueTimeMillis(100);
      consumer.registerMessageListener((MessageListenerOrderly) (messages, context) ->
          each.handle(messages.get(0)) ? ConsumeOrderlyStatus.SUCCESS : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
    } else {
      consumer.setMaxReconsumeTimes(request.getIntValue("retries"));
      consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) ->
          each.handle(messages.get(0)) ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS : ConsumeConcurrentlyStatus.RECONSUME_LATER);
    }
    consumer.start();
    running.put(id, each);
    return id;
  }

  Object seen(String id) {
    return Map.of("handled", List.copyOf(running.get(id).handled), "failures", running.get(id).failures.get());
  }

  Object stop(String id) {
    running.get(id).consumer.shutdown();
    return true;
  }
}
