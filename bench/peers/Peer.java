/** Runs one Java consumer: unreported passes until the JIT is warm, then a reported pass for each round. */
public final class Peer {
  private Peer() {}

  private static AutoCloseable start(Arguments arguments, String group, Tally tally) throws Exception {
    return switch (arguments.text("peer")) {
      case "spring" -> SpringContainer.start(arguments, group, tally);
      case "spring-retry" -> SpringRetryTopics.start(arguments, group, tally);
      case "spring-post" -> SpringPoster.start(arguments, group, tally);
      case "parallel" -> Parallel.start(arguments, group, tally);
      case "rocketmq" -> RocketPush.start(arguments, group, tally);
      default -> throw new IllegalArgumentException("no such peer: " + arguments.text("peer"));
    };
  }

  private static void pass(Arguments arguments, long limitNanos, boolean reported) throws Exception {
    String group = arguments.text("group", "bench") + "-" + System.currentTimeMillis();
    Tally tally = new Tally(arguments);
    try (AutoCloseable consumer = start(arguments, group, tally)) {
      tally.await(limitNanos);
    }
    if (reported) tally.report(group);
  }

  public static void main(String[] words) throws Exception {
    // The consumers' own threads would keep a failed run alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    Arguments arguments = new Arguments(words);
    // At least two passes, because closing and starting a consumer makes the JIT discard some of its work.
    long warmUpNanos = arguments.number("warmup", 0) * 1_000_000_000L;
    for (long end = System.nanoTime() + warmUpNanos; System.nanoTime() < end; ) pass(arguments, warmUpNanos / 3, false);
    for (int round = 0; round < arguments.number("rounds", 1); round++) pass(arguments, Long.MAX_VALUE, true);
    System.exit(0);
  }
}
