import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** The trivial handler, with the same work and the same report as drivers/tally.hpp. */
final class Tally {
  /** Failures have no stack trace, which spares the peers their largest avoidable cost. */
  static final class Rejected extends RuntimeException {
    Rejected() {
      super("negative fine", null, false, false);
    }
  }

  static final class NotYet extends RuntimeException {
    NotYet() {
      super("not yet", null, false, false);
    }
  }

  private static final byte UNSEEN = 0;
  private static final byte FAILED = 1;
  private static final byte HANDLED = 2;
  private static final long STALL_NANOS = 30_000_000_000L;
  private static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final long healthy;
  private final String delaysFile;
  private final byte[] states;
  private final int[] lastOfKey;
  private final int[] delays;
  private final AtomicLong handled = new AtomicLong();
  private final AtomicLong repeated = new AtomicLong();
  private final AtomicLong outOfOrder = new AtomicLong();
  private volatile long started;
  private volatile long ended;
  private volatile long cpuAtStart;

  Tally(Arguments arguments) {
    healthy = arguments.number("records") - arguments.number("poison", 0);
    delaysFile = arguments.text("delays", "");
    states = new byte[arguments.number("records")];
    lastOfKey = new int[arguments.number("keys")];
    delays = new int[delaysFile.isEmpty() ? 0 : states.length];
    Arrays.fill(delays, -1);
  }

  void handle(Loan loan) {
    if (loan.fine < 0) throw new Rejected();
    byte state = states[loan.id];
    if (loan.flaky && state == UNSEEN) {
      states[loan.id] = FAILED;
      throw new NotYet();
    }
    if (state == HANDLED) {
      repeated.incrementAndGet();
      return;
    }
    states[loan.id] = HANDLED;
    if (lastOfKey[loan.member] > loan.id) outOfOrder.incrementAndGet();
    lastOfKey[loan.member] = loan.id;
    if (delays.length > 0) delays[loan.id] = (int) (ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - loan.sentAt);
    long count = handled.incrementAndGet();
    if (count == 1) {
      started = System.nanoTime();
      cpuAtStart = SYSTEM.getProcessCpuTime();
    }
    if (count == healthy) ended = System.nanoTime();
  }

  /** Returns when all is handled, when nothing moves any more, or this long after the first record. */
  void await(long limitNanos) throws InterruptedException {
    long progress = 0;
    long progressAt = System.nanoTime();
    while (ended == 0 && System.nanoTime() - progressAt < STALL_NANOS) {
      if (started != 0 && System.nanoTime() - started > limitNanos) return;
      Thread.sleep(20);
      if (handled.get() != progress) progressAt = System.nanoTime();
      progress = handled.get();
    }
  }

  void report(String group) throws IOException {
    double cpuSeconds = (SYSTEM.getProcessCpuTime() - cpuAtStart) / 1e9;
    double seconds = ((ended == 0 ? System.nanoTime() : ended) - started) / 1e9;
    if (!delaysFile.isEmpty()) Files.write(Path.of(delaysFile), Arrays.stream(delays).mapToObj(String::valueOf).toList());
    String peakKib = Files.readString(Path.of("/proc/self/status")).split("VmHWM:\\s*")[1].split(" ")[0];
    System.out.printf(
        Locale.ROOT,
        "{\"group\":\"%s\",\"seconds\":%f,\"cpu_seconds\":%f,\"peak_mib\":%f,\"lost\":%s,\"repeated\":%s,"
            + "\"out_of_order\":%s}%n",
        group, seconds, cpuSeconds, Long.parseLong(peakKib) / 1024.0, healthy - handled.get(), repeated, outOfOrder);
  }
}
