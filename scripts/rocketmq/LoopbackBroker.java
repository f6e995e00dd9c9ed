import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.broker.BrokerStartup;

/**
 * The stock 5.x broker, except that its replication port, which no setting can bind, listens on loopback only.
 * It goes by reflection so that it compiles against every version.
 */
public class LoopbackBroker {
  public static void main(String[] arguments) throws IllegalAccessException {
    // The broker's threads would keep a failed start alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    BrokerController broker = BrokerStartup.createBrokerController(arguments);
    Field slot = field(broker.getMessageStore(), "haService");
    Object replication = slot.get(broker.getMessageStore());
    InvocationHandler bindLocally = (proxy, method, values) -> {
      if (method.getName().equals("start")) {
        Object acceptor = field(replication, "acceptSocketService").get(replication);
        // No replica ever connects, so any free port will do.
        field(acceptor, "socketAddressListen").set(acceptor, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      }
      return method.invoke(replication, values);
    };
    slot.set(broker.getMessageStore(),
        Proxy.newProxyInstance(slot.getType().getClassLoader(), new Class<?>[] {slot.getType()}, bindLocally));
    BrokerStartup.start(broker);
  }

  private static Field field(Object owner, String name) {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!field.getName().equals(name)) continue;
        field.setAccessible(true);
        return field;
      }
    }
    throw new IllegalStateException("this RocketMQ's " + owner.getClass() + " has no field " + name);
  }
}
