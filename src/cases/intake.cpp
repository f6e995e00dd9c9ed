#include "cases/intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cases/outcomes.hpp"
#include "format/case_id.hpp"

namespace lazaret::cases {
namespace {

class Filing {
 public:
  Filing(const Desk& desk, const Source& source, Intake& intake) : desk_(desk), source_(source), intake_(intake) {}

  Result<> file(Batch& batch) {
    LAZARET_TRY(join_parts(batch));
    LAZARET_TRY(save_causes(desk_, batch.causes));
    LAZARET_ASSIGN(last_seq_, desk_.db().integer("SELECT max(seq) FROM cases"));

    std::vector<Letter*> fresh;
    std::vector<Letter*> redriven;
    for (Letter& letter : batch.letters) (letter.redriven_case.empty() ? fresh : redriven).push_back(&letter);
    LAZARET_TRY(add_cases(fresh));
    for (Letter* letter : redriven) {
      LAZARET_ASSIGN(const bool known, reopen(*letter));
      if (!known) LAZARET_TRY(add_cases({letter}));
    }
    for (const auto& [partition, next] : batch.positions) {
      LAZARET_TRY(desk_.db().run(
          "INSERT INTO positions (source, part, next_offset) VALUES ($1, $2, $3) ON CONFLICT (source, part) "
          "DO UPDATE SET next_offset = $3 WHERE positions.next_offset < $3",
          {source_.id, partition, next}));
    }
    return {};
  }

 private:
  /// Parts wait in the store, so that one that never gets its fellows costs no memory and no second reading.
  Result<> join_parts(Batch& batch) {
    LAZARET_ASSIGN(auto labeller, Labeller::of(source_));
    LetterOpener opener(source_, std::move(labeller));
    for (const StoredPart& part : batch.parts) {
      LAZARET_TRY(sql::insert(desk_.db(), "parts", part, " ON CONFLICT DO NOTHING"));
      const std::string fellows = "parts WHERE source = $1 AND whole = $2";
      const sql::Params params{source_.id, part.whole};
      LAZARET_ASSIGN(const auto count, desk_.db().integer("SELECT count(*) FROM " + fellows, params));
      if (std::cmp_less(count, format::part_of({.headers = unpack_headers(part.headers)})->count)) continue;

      LAZARET_ASSIGN(auto stored, sql::select<StoredPart>(desk_.db(), fellows + " ORDER BY number", params));
      std::vector<Message> pieces;
      for (StoredPart& each : stored)
        pieces.push_back({.value = std::move(each.value), .headers = unpack_headers(each.headers)});
      const auto partition = static_cast<std::int32_t>(part.source_partition);
      if (auto whole = format::join(pieces)) {
        opener.add(partition, stored.front().source_offset, {.format = "lazaret", .envelope = *std::move(whole)});
      } else {
        for (auto [each, piece] : std::views::zip(stored, pieces)) {
          opener.add(partition, each.source_offset,
                     format::read_dead_letter(std::move(piece), source_.topic, present()));
        }
      }
      LAZARET_TRY(desk_.db().run("DELETE FROM " + fellows, params));
    }
    Batch joined = opener.take();
    batch.letters.append_range(joined.letters | std::views::as_rvalue);
    batch.causes.append_range(joined.causes);
    return {};
  }

  /// Inserts those whose ids are free, and returns the others.
  Result<std::vector<Letter*>> insert(std::vector<Letter*> letters) {
    for (Letter* letter : letters) {
      letter->head.seq = letter->body.case_seq = ++last_seq_;
      letter->head.origin_queue = desk_.cluster->queue_name(letter->head.origin_partition);
    }
    LAZARET_ASSIGN(const auto inserted, desk_.db().run_many(sql::insert_into<Case>("cases") + " ON CONFLICT DO NOTHING",
                                                            letters.size(), [&](std::size_t i, sql::Params& params) {
                                                              sql::append_params(letters[i]->head, params);
                                                            }));
    std::vector<Letter*> added;
    std::vector<Letter*> taken;
    for (std::size_t i = 0; i < letters.size(); ++i) (inserted[i] ? added : taken).push_back(letters[i]);
    LAZARET_TRY(
        desk_.db().run_many(sql::insert_into<Body>("bodies"), added.size(),
                            [&](std::size_t i, sql::Params& params) { sql::append_params(added[i]->body, params); }));
    intake_.added += std::ssize(added);
    return taken;
  }

  /// An id that is taken nearly always means the same record again. But where a writer records no timestamp, a topic
  /// that was created anew gives its records the old one's ids, and a mirror gives them to another cluster's.
  Result<> add_cases(std::vector<Letter*> letters) {
    LAZARET_ASSIGN(const auto taken, insert(std::move(letters)));
    std::vector<Letter*> namesakes;
    for (Letter* letter : taken) {
      LAZARET_ASSIGN(const auto same,
                     desk_.db().integer("SELECT count(*) FROM cases c JOIN sources s ON s.id = c.source LEFT JOIN "
                                        "bodies b ON b.case_seq = c.seq WHERE c.id = $1 "
                                        "AND s.cluster = $2 AND ((c.state = 'purged' AND c.last_failure >= $5) OR "
                                        "(c.record_key IS NOT DISTINCT FROM $3 AND b.value IS NOT DISTINCT FROM $4))",
                                        {letter->head.id, source_.cluster, letter->head.record_key, letter->body.value,
                                         letter->head.last_failure}));
      if (same > 0) continue;
      letter->head.id = format::short_digest(fmt::format("{} {} {} {}", letter->head.id, source_.cluster,
                                                         letter->head.key_hash, key_hash(letter->body.value)));
      namesakes.push_back(letter);
    }
    LAZARET_ASSIGN(const auto repeated, insert(namesakes));
    intake_.repeats += std::ssize(taken) - std::ssize(namesakes) + std::ssize(repeated);
    return {};
  }

  /// False if the letter is not that case's: a record that went back to its topic can fail in another group too.
  Result<bool> reopen(const Letter& letter) {
    const Case& head = letter.head;
    LAZARET_ASSIGN(const auto seq, desk_.db().integer("SELECT seq FROM cases WHERE id = $1 AND state <> 'purged' AND "
                                                      "consumer_group = $2 AND (consumer_group <> '' OR source = $3)",
                                                      {letter.redriven_case, head.consumer_group, source_.id}));
    if (seq == 0) return false;
    // The plan may be another store's, or imported, and so have no row yet.
    LAZARET_ASSIGN(
        const auto is_news,
        sql::insert(desk_.db(), "deliveries",
                    Delivery{.plan = letter.redriven_plan, .case_seq = seq, .outcome = Outcome::failed, .came_back = 1},
                    " ON CONFLICT (case_seq, plan) DO UPDATE SET outcome = 'failed', came_back = 1 WHERE "
                    "deliveries.came_back = 0"));
    ++(is_news > 0 ? intake_.reopened : intake_.repeats);
    if (is_news == 0) return true;
    LAZARET_TRY(mark_failed(desk_, letter.redriven_plan, {&seq, 1}));
    LAZARET_TRY(desk_.db().run(
        "UPDATE cases SET cause = $2, error_class = $3, error_type = $4, reason = $5, attempts = attempts + $6, "
        "last_failure = $7, why = $8 WHERE seq = $1",
        {seq, head.cause, head.error_class, head.error_type, head.reason, head.attempts, head.last_failure, head.why}));
    LAZARET_TRY(desk_.db().run("UPDATE bodies SET stack = $2 WHERE case_seq = $1", {seq, letter.body.stack}));
    return true;
  }

  const Desk& desk_;
  const Source& source_;
  Intake& intake_;
  std::int64_t last_seq_ = 0;
};

}  // namespace

Result<> store_batch(const Desk& desk, const Source& source, Batch batch, Intake& intake) {
  return desk.db().exclusively([&] { return Filing(desk, source, intake).file(batch); });
}

}  // namespace lazaret::cases
