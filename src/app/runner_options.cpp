#include "app/quarantine_target.hpp"
#include "app/runner.hpp"

namespace lazaret::app {
namespace {

OptionTable handler_options() {
  return {
      {.name = "to", .value = "URL", .help = "Post each record to this HTTP or HTTPS endpoint", .excludes = "exec"},
      {.name = "header",
       .value = "'NAME: VALUE'",
       .help = "A header for every request, such as a token",
       .repeat = Repeat::yes,
       .secret = true,
       .needs = "to"},
      {.name = "content-type",
       .value = "TYPE",
       .help = "For records without a content-type header",
       .fallback = "application/json",
       .needs = "to"},
      {.name = "reply",
       .value = "STATUS=VERDICT",
       .help = "Change what a status means, as in 409=done or 5xx=later",
       .repeat = Repeat::commas,
       .needs = "to"},
      {.name = "ca-file", .type = Type::path, .help = "Trust these PEM certificates, not the system's", .needs = "to"},
      {.name = "cert-file", .type = Type::path, .help = "A PEM certificate to show to the endpoint", .needs = "to"},
      {.name = "key-file",
       .type = Type::path,
       .help = "Its PEM key, if that is in a file of its own",
       .needs = "cert-file"},
      {.name = "exec",
       .value = "COMMAND",
       .help = "Give each record to a long-lived child process, started by /bin/sh"},
      {.name = "memory-limit",
       .type = Type::size,
       .help = "Kill a child whose resident memory passes this",
       .needs = "exec"},
      {.name = "business-key",
       .value = "RULE",
       .help = "What the handler is told names the record: key, header:NAME, or JSON pointers",
       .fallback = "key"},
      {.name = "concurrency",
       .type = Type::count,
       .help = "Calls under way at once [default: 32 connections, or 4 children]"},
      {.name = "ordering",
       .type = Type::choice,
       .value = "key|partition|none",
       .help = "Which records wait for each other",
       .fallback = "key"},
      {.name = "timeout", .type = Type::duration, .help = "How long one call may take", .fallback = "30s"},
      {.name = "grace",
       .type = Type::duration,
       .help = "How long calls get to finish at a stop or a rebalance",
       .fallback = "10s"},
  };
}

OptionTable rocketmq_options() {
  return {
      {.name = "tags",
       .value = "TAG",
       .help = "RocketMQ: only messages with one of these tags",
       .repeat = Repeat::commas,
       .needs = "namesrv"},
      {.name = "invisible-time",
       .type = Type::duration,
       .help = "RocketMQ: how long a crash delays the messages in hand [default: 20s]",
       .needs = "namesrv"},
  };
}

OptionTable retry_options() {
  return {
      {.name = "quick-retries",
       .type = Type::integer,
       .help = "Retries made at once, before the delays",
       .fallback = "2"},
      {.name = "delays",
       .type = Type::duration,
       .value = "1s,10s,...",
       .help = "The waits between later attempts; the last repeats",
       .fallback = "1s,10s,1m,10m,1h",
       .repeat = Repeat::commas},
      {.name = "error-delays",
       .type = Type::duration,
       .value = "2s,20s,...",
       .help = "The waits after an `error` verdict [default: twice --delays]",
       .repeat = Repeat::commas},
      {.name = "retry-rates",
       .type = Type::number,
       .value = "N,...",
       .help = "Retries a second for each delay; the last serves the rest",
       .fallback = "10000",
       .repeat = Repeat::commas},
      {.name = "max-attempts",
       .type = Type::count,
       .help = "Quarantine at exactly this many attempts, even if the handler is at fault"},
      {.name = "max-age",
       .type = Type::duration,
       .help = "Quarantine a record that still fails this long after its first failure",
       .fallback = "24h"},
      {.name = "pause-above",
       .type = Type::number,
       .value = "PERCENT",
       .help = "Pause until a restart if more of the recent records are rejected"},
      quarantine_topic_option(),
      {.name = "commit-interval", .type = Type::duration, .help = "How often progress is committed", .fallback = "1s"},
      {.name = "memory-budget", .type = Type::size, .help = "For records held in memory", .fallback = "32MiB"},
  };
}

}  // namespace

OptionTable runner_options() {
  OptionTable options{
      {.name = "topic", .value = "TOPIC", .help = "A topic to read", .repeat = Repeat::commas, .required = true},
      {.name = "group", .value = "GROUP", .help = "The consumer group to read it as", .required = true},
      {.name = "start",
       .type = Type::choice,
       .value = "earliest|latest",
       .help = "Where a group that has never committed begins"},
  };
  options.append_range(rocketmq_options());
  options.append_range(handler_options());
  options.append_range(retry_options());
  options.push_back({.name = "listen", .value = "HOST:PORT", .help = "Serve /metrics and /healthz here"});
  return options;
}

}  // namespace lazaret::app
