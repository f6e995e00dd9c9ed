#include "kafka/client/connect.hpp"

#include "core/try.hpp"
#include "kafka/client/admin.hpp"
#include "kafka/client/ordered_writer.hpp"
#include "kafka/client/range_reader.hpp"

namespace lazaret::kafka {
namespace {

/// Clients that nobody is using. Each call takes one for itself, so calls never wait for each other.
template <class T>
class IdlePool {
 public:
  std::unique_ptr<T> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    auto last = std::move(idle_.back());
    idle_.pop_back();
    return last;
  }

  void give_back(std::unique_ptr<T> item) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(item));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

/// A client that failed is dropped, so that the next call starts with fresh connections and metadata.
class KafkaCluster final : public Admin {
 public:
  explicit KafkaCluster(const ClientSpec& spec) : Admin(spec), spec_(spec) {}

  Result<> read(const broker::TopicPartition& from, broker::OffsetRange range,
                const std::function<bool(broker::StoredRecord&&)>& each) override {
    if (range.begin >= range.end) return {};
    LAZARET_TRY(topic(from.topic));  // A fetch from a missing topic would only time out.
    auto reader = readers_.take();
    if (!reader) {
      LAZARET_ASSIGN(reader, Client::create(spec_));
    }
    LAZARET_TRY(read_range(*reader, from, range, each));
    rd_kafka_poll(reader->get(), 0);
    readers_.give_back(std::move(reader));
    return {};
  }

  Result<> write(std::span<const broker::Outgoing> records) override {
    auto writer = writers_.take();
    if (!writer) writer = std::make_unique<OrderedWriter>(spec_);
    LAZARET_TRY(writer->write(records));
    writers_.give_back(std::move(writer));
    return {};
  }

 private:
  ClientSpec spec_;
  IdlePool<Client> readers_;
  IdlePool<OrderedWriter> writers_;
};

}  // namespace

Result<std::unique_ptr<broker::Cluster>> connect(const std::string& brokers, const Properties& properties,
                                                 const Log& log) {
  const ClientSpec spec{
      .brokers = brokers,
      .user = properties,
      .defaults = {{"queued.min.messages", "20000"},
                   {"queued.max.messages.kbytes", "16384"},
                   {"fetch.error.backoff.ms", "50"},
                   {"topic.metadata.propagation.max.ms", "2000"}},
      // A fetch that waits at the end of one partition would hold up the read of the next.
      .forced = {{"group.id", ""}, {"group.instance.id", ""}, {"fetch.wait.max.ms", "5"}, {"fetch.min.bytes", "1"}},
      .log = log};
  auto cluster = std::make_unique<KafkaCluster>(spec);
  LAZARET_TRY(cluster->greet());
  return cluster;
}

}  // namespace lazaret::kafka
