import com.alibaba.fastjson2.JSONObject;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.client.impl.CommunicationMode;
import org.apache.rocketmq.client.impl.consumer.PullResultExt;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageAccessor;
import org.apache.rocketmq.common.message.MessageClientIDSetter;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.sysflag.PullSysFlag;
import org.apache.rocketmq.remoting.protocol.header.PullMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.SendMessageRequestHeader;

/** Sends to one queue, and reads one. */
class Messages {
  private final DefaultMQProducer producer;
  private final Admin admin;

  Messages(DefaultMQProducer producer, Admin admin) {
    this.producer = producer;
    this.admin = admin;
  }

  static Map<String, Object> describe(MessageExt message, String broker) {
    return Map.of("body", Base64.getEncoder().encodeToString(message.getBody() == null ? new byte[0] : message.getBody()),
        "properties", Map.copyOf(message.getProperties()), "queue", broker + ":" + message.getQueueId(),
        "offset", message.getQueueOffset(), "reconsumed", message.getReconsumeTimes(), "flag", message.getFlag(),
        "sys_flag", message.getSysFlag());
  }

  /** Several messages go as one batch. Returns the offset of the first, and the id of each. */
  Object send(JSONObject request) throws Exception {
    var queue = new MessageQueue(request.getString("topic"), request.getString("broker"), request.getIntValue("queue"));
    var batch = new ArrayList<Message>();
    for (Object each : request.getJSONArray("messages")) {
      var given = (JSONObject) each;
      var message = new Message(queue.getTopic(), Base64.getDecoder().decode(given.getString("body")));
      message.setFlag(given.getIntValue("flag"));
      given.getJSONObject("properties").forEach((name, value) -> MessageAccessor.putProperty(message, name, (String) value));
      batch.add(message);
    }
    String compression = request.getString("compression");
    producer.setCompressMsgBodyOverHowmuch(compression == null ? Integer.MAX_VALUE : 0);
    if (compression != null) producer.setCompressType(CompressionType.of(compression));
    SendResult result = request.get("sys_flag") != null ? sendRaw(batch.get(0), queue, request.getIntValue("sys_flag"))
        : batch.size() == 1 ? producer.send(batch.get(0), queue) : producer.send(batch, queue);
    if (result.getSendStatus() != SendStatus.SEND_OK) throw new IllegalStateException(result.toString());
    return Map.of("offset", result.getQueueOffset(), "ids", batch.stream().map(MessageClientIDSetter::getUniqID).toList());
  }

  /** Below the producer, so that the flag may claim a compression that the body doesn't have. */
  private SendResult sendRaw(Message message, MessageQueue queue, int sysFlag) throws Exception {
    MessageClientIDSetter.setUniqID(message);
    var header = new SendMessageRequestHeader();
    header.setProducerGroup(producer.getProducerGroup());
    header.setTopic(queue.getTopic());
    header.setDefaultTopic(producer.getCreateTopicKey());
    header.setDefaultTopicQueueNums(1);
    header.setQueueId(queue.getQueueId());
    header.setSysFlag(sysFlag);
    header.setBornTimestamp(System.currentTimeMillis());
    header.setFlag(message.getFlag());
    header.setProperties(MessageDecoder.messageProperties2String(message.getProperties()));
    header.setReconsumeTimes(0);
    return admin.api.sendMessage(admin.brokers().get(queue.getBrokerName()), queue.getBrokerName(), message, header,
        Admin.TIMEOUT_MS, CommunicationMode.SYNC, null, null);
  }

  /** Everything from an offset on. */
  Object pull(JSONObject request) throws Exception {
    String broker = request.getString("broker");
    String address = admin.brokers().get(broker);
    var header = new PullMessageRequestHeader();
    header.setConsumerGroup("TOOLS_CONSUMER");
    header.setTopic(request.getString("topic"));
    header.setQueueId(request.getIntValue("queue"));
    header.setQueueOffset(request.getLongValue("offset"));
    header.setMaxMsgNums(32);
    header.setMaxMsgBytes(Integer.MAX_VALUE);
    header.setSysFlag(PullSysFlag.buildSysFlag(false, false, true, false));
    header.setCommitOffset(0L);
    header.setSuspendTimeoutMillis(0L);
    header.setSubscription("*");
    header.setSubVersion(0L);
    header.setExpressionType("TAG");
    List<Object> found = new ArrayList<>();
    while (true) {
      var result = (PullResultExt) admin.api.pullMessage(address, header, Admin.TIMEOUT_MS, CommunicationMode.SYNC, null);
      if (result.getMessageBinary() != null) {
        var bytes = java.nio.ByteBuffer.wrap(result.getMessageBinary());
        for (MessageExt each : MessageDecoder.decodesBatch(bytes, true, true, true)) found.add(describe(each, broker));
      }
      if (result.getNextBeginOffset() <= header.getQueueOffset()) return found;
      header.setQueueOffset(result.getNextBeginOffset());
    }
  }
}
