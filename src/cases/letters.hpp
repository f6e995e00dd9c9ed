#pragma once

#include "cases/labels.hpp"
#include "format/dead_letter.hpp"

// Dead letters on their way from a topic into the store.

namespace lazaret::cases {

/// A dead letter as the rows that it would be if it is new.
struct Letter {
  Case head;
  Body body;
  std::string redriven_case{};  ///< The case and the plan that its redrive headers name.
  std::string redriven_plan{};
};

/// A row of `parts`: one piece of a record that was too large for its topic.
struct StoredPart {
  std::int64_t source = 0;
  std::string whole;
  std::int64_t number = 0;
  std::string case_id;
  std::int64_t source_partition = 0;
  std::int64_t source_offset = 0;
  Blob value;
  Blob headers;
};

/// What is stored in one transaction, together with the positions that it reaches.
struct Batch {
  std::vector<Letter> letters{};
  std::vector<StoredPart> parts{};
  std::vector<Cause> causes{};
  std::map<std::int32_t, std::int64_t> positions{};
  std::size_t bytes = 0;
};

/// Turns the records of one source into batches. It does not touch the store.
class LetterOpener {
 public:
  LetterOpener(Source source, Labeller labeller) : source_(std::move(source)), labeller_(std::move(labeller)) {}

  void add(std::int32_t partition, broker::StoredRecord record);
  void add(std::int32_t partition, std::int64_t offset, format::DeadLetter letter);
  void reach(std::int32_t partition, std::int64_t next_offset) { batch_.positions[partition] = next_offset; }

  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] Batch take();

 private:
  bool add_part(std::int32_t partition, broker::StoredRecord& record);

  Source source_;
  Labeller labeller_;
  CauseBook causes_;
  Batch batch_;
};

}  // namespace lazaret::cases
