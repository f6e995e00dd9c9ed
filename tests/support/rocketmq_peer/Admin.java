import com.alibaba.fastjson2.JSONObject;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;

/** Routes, and administrative requests by their code. */
class Admin {
  static final int TIMEOUT_MS = 30_000;
  final MQClientAPIImpl api;

  @SuppressWarnings("deprecation")
  Admin(DefaultMQProducer producer) {
    api = producer.getDefaultMQProducerImpl().getMqClientFactory().getMQClientAPIImpl();
  }

  /** The address of each master, by its name. */
  Map<String, String> brokers() throws Exception {
    var masters = new TreeMap<String, String>();
    api.getBrokerClusterInfo(TIMEOUT_MS).getBrokerAddrTable()
        .forEach((name, broker) -> masters.put(name, broker.getBrokerAddrs().get(0L)));
    return masters;
  }

  /** Such as broker-a:0. Empty if the name server doesn't know the topic. */
  List<String> queues(String topic) throws Exception {
    var names = new ArrayList<String>();
    try {
      for (var queues : api.getTopicRouteInfoFromNameServer(topic, TIMEOUT_MS).getQueueDatas()) {
        for (int id = 0; id < queues.getReadQueueNums(); id++) names.add(queues.getBrokerName() + ":" + id);
      }
    } catch (MQClientException failure) {
      if (failure.getResponseCode() != ResponseCode.TOPIC_NOT_EXIST) throw failure;
    }
    return names;
  }

  long pulled(JSONObject request) throws Exception {
    var queue = new MessageQueue(request.getString("topic"), request.getString("broker"), request.getIntValue("queue"));
    return api.getConsumeStats(brokers().get(queue.getBrokerName()), request.getString("group"), queue.getTopic(), TIMEOUT_MS)
        .getOffsetTable().get(queue).getPullOffset();
  }

  Object request(JSONObject request) throws Exception {
    var command = RemotingCommand.createRequestCommand(request.getIntValue("code"), null);
    request.getJSONObject("fields").forEach((name, value) -> command.addExtField(name, value.toString()));
    if (request.getString("body") != null) command.setBody(request.getString("body").getBytes(StandardCharsets.UTF_8));
    var reply = api.getRemotingClient().invokeSync(request.getString("address"), command, TIMEOUT_MS);
    return Map.of("code", reply.getCode(), "remark", Objects.toString(reply.getRemark(), ""),
        "fields", Objects.requireNonNullElse(reply.getExtFields(), Map.of()),
        "body", reply.getBody() == null ? "" : new String(reply.getBody(), StandardCharsets.UTF_8));
  }
}
