#include "kafka/client/messages.hpp"

#include <array>

#include "format/fields.hpp"

namespace lazaret::kafka {
namespace {

rd_kafka_vu_t bytes_field(rd_kafka_vtype_t type, const std::optional<std::string>& bytes) {
  if (!bytes) return {.vtype = type, .u = {.mem = {.ptr = nullptr, .size = 0}}};
  return {.vtype = type, .u = {.mem = {.ptr = const_cast<char*>(bytes->data()), .size = bytes->size()}}};
}

rd_kafka_headers_t* new_headers(const std::vector<Header>& headers) {
  if (headers.empty()) return nullptr;
  rd_kafka_headers_t* list = rd_kafka_headers_new(headers.size());
  for (const auto& [name, value] : headers) {
    rd_kafka_header_add(list, name.data(), std::ssize(name), value ? value->data() : nullptr,
                        value ? std::ssize(*value) : 0);
  }
  return list;
}

}  // namespace

std::vector<Header> headers_of(const rd_kafka_message_t& record) {
  std::vector<Header> headers;
  rd_kafka_headers_t* list = nullptr;
  if (rd_kafka_message_headers(&record, &list) != RD_KAFKA_RESP_ERR_NO_ERROR) return headers;
  headers.reserve(rd_kafka_header_cnt(list));
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  while (rd_kafka_header_get_all(list, headers.size(), &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    headers.push_back({.name = name, .value = std::nullopt});
    if (value != nullptr) headers.back().value.emplace(static_cast<const char*>(value), size);
  }
  return headers;
}

Time timestamp_of(const rd_kafka_message_t& record) {
  return format::from_epoch_ms(rd_kafka_message_timestamp(&record, nullptr));
}

Message to_message(const rd_kafka_message_t& record) {
  return {.key = std::optional<std::string>(key_of(record)),
          .value = std::optional<std::string>(value_of(record)),
          .headers = headers_of(record)};
}

rd_kafka_resp_err_t produce(rd_kafka_t* producer, const std::string& topic, std::int32_t partition,
                            const Message& message, void* opaque) {
  rd_kafka_headers_t* headers = new_headers(message.headers);
  const auto fields = std::to_array<rd_kafka_vu_t>({
      {.vtype = RD_KAFKA_VTYPE_TOPIC, .u = {.cstr = topic.c_str()}},
      {.vtype = RD_KAFKA_VTYPE_PARTITION, .u = {.i32 = partition}},
      {.vtype = RD_KAFKA_VTYPE_MSGFLAGS, .u = {.i = RD_KAFKA_MSG_F_COPY}},
      {.vtype = RD_KAFKA_VTYPE_OPAQUE, .u = {.ptr = opaque}},
      {.vtype = RD_KAFKA_VTYPE_HEADERS, .u = {.headers = headers}},
      bytes_field(RD_KAFKA_VTYPE_KEY, message.key),
      bytes_field(RD_KAFKA_VTYPE_VALUE, message.value),
  });
  const ErrorHandle error(rd_kafka_produceva(producer, fields.data(), fields.size()));
  if (!error) return RD_KAFKA_RESP_ERR_NO_ERROR;
  if (headers != nullptr) rd_kafka_headers_destroy(headers);  // The client takes them only on success.
  return rd_kafka_error_code(error.get());
}

PartitionList to_commit_list(const std::map<broker::TopicPartition, broker::Commit>& commits) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(commits.size())));
  for (const auto& [where, commit] : commits) {
    auto& entry = *rd_kafka_topic_partition_list_add(list.get(), where.topic.c_str(), where.partition);
    entry.offset = commit.offset;
    if (commit.metadata.empty()) continue;
    entry.metadata = rd_kafka_mem_malloc(nullptr, commit.metadata.size());  // The list frees it.
    entry.metadata_size = commit.metadata.copy(static_cast<char*>(entry.metadata), commit.metadata.size());
  }
  return list;
}

}  // namespace lazaret::kafka
