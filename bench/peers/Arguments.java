import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The name=value words that the harness passes to every driver. A name with a dot is a consumer property. */
final class Arguments {
  private final Map<String, String> values = new HashMap<>();

  Arguments(String[] words) {
    for (String word : words) {
      String[] parts = word.split("=", 2);
      values.put(parts[0], parts[1]);
    }
  }

  String text(String name) {
    return Objects.requireNonNull(values.get(name), name + "=... is missing");
  }

  String text(String name, String otherwise) {
    return values.getOrDefault(name, otherwise);
  }

  int number(String name) {
    return Integer.parseInt(text(name));
  }

  int number(String name, int otherwise) {
    return values.containsKey(name) ? number(name) : otherwise;
  }

  Map<String, Object> consumerProperties(String group) {
    Map<String, Object> properties = new HashMap<>();
    properties.put("bootstrap.servers", text("brokers"));
    properties.put("group.id", group);
    properties.put("auto.offset.reset", "earliest");
    properties.put("enable.auto.commit", "false");
    properties.put("fetch.max.wait.ms", 100);
    properties.put("max.poll.records", 5000);
    properties.put("receive.buffer.bytes", -1); // The kernel's own tuning, as with librdkafka, instead of 64 KiB.
    values.forEach((name, value) -> {
      if (name.contains(".")) properties.put(name, value);
    });
    return properties;
  }
}
