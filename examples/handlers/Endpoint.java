import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** A handler for {@code lazaret run --to http://localhost:8080/loans}. Start it with {@code java Endpoint.java 8080}. */
public class Endpoint {
  /** A real service keeps these in the transaction that makes the change. */
  private static final Set<String> seen = ConcurrentHashMap.newKeySet();

  private static void handle(HttpExchange exchange) throws IOException {
    String loan = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (!loan.contains("\"loanId\"")) {
      reply(exchange, 422, "no loanId"); // Quarantined, with this as the reason.
      return;
    }
    if (seen.add(exchange.getRequestHeaders().getFirst("Idempotency-Key"))) {
      System.out.println("returned " + loan);
    }
    reply(exchange, 204, "");
  }

  private static void reply(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      if (body.length > 0) exchange.getResponseBody().write(body);
    }
  }

  public static void main(String[] arguments) throws IOException {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
    HttpServer server = HttpServer.create(address, 1024);
    server.createContext("/loans", exchange -> {
      try {
        handle(exchange);
      } catch (RuntimeException error) {
        reply(exchange, 500, error.toString()); // Left alone, this server would drop the connection: a crash.
      }
    });
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    System.out.println("listening on port " + server.getAddress().getPort());
  }
}
