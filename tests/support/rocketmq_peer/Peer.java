import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import com.alibaba.fastjson2.JSONWriter;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.remoting.RPCHook;

/** Answers each line of JSON with one. Arguments: the name server, and optionally a user and a password. */
public class Peer {
  public static void main(String[] arguments) throws Exception {
    var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    RPCHook hook = arguments.length > 1 ? new AclClientRPCHook(new SessionCredentials(arguments[1], arguments[2])) : null;
    var producer = new DefaultMQProducer("peer", hook);
    producer.setNamesrvAddr(arguments[0]);
    producer.setSendMsgTimeout(Admin.TIMEOUT_MS);
    producer.setMaxMessageSize(Integer.MAX_VALUE);
    producer.start();
    var admin = new Admin(producer);
    var messages = new Messages(producer, admin);
    var consumers = new Consumers(arguments[0], hook);
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      JSONObject request = JSON.parseObject(line);
      Map<String, Object> reply;
      try {
        reply = Collections.singletonMap("result", switch (request.getString("do")) {
          case "request" -> admin.request(request);
          case "brokers" -> admin.brokers();
          case "queues" -> admin.queues(request.getString("topic"));
          case "pulled" -> admin.pulled(request);
          case "send" -> messages.send(request);
          case "pull" -> messages.pull(request);
          case "consume" -> consumers.start(request);
          case "seen" -> consumers.seen(request.getString("id"));
          case "stop" -> consumers.stop(request.getString("id"));
          default -> throw new IllegalArgumentException(line);
        });
      } catch (Exception failure) {
        var text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        reply = Map.of("error", text.toString());
      }
      out.println(JSON.toJSONString(reply, JSONWriter.Feature.WriteNulls));
    }
    Runtime.getRuntime().halt(0);
  }
}
