#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flags.hpp"
#include "lazaret/verdict.hpp"

namespace puppet {

/// Does what a record's header `do` says, and writes each call to a journal that several processes can share.
///
/// The header is a list of steps, `action[:milliseconds][*attempts]`, and a step without a count lasts for ever. So
/// `retry*2,segfault` fails twice and then kills the process, and `later:500*1` fails once. Actions:
///
///   done, retry, later, reject   that verdict
///   throw, invalid               throws std::runtime_error, or std::invalid_argument, which a rule classes as data
///   gate                         later, until the file named by the flag `gate` exists
///   sleep                        succeeds after that time, ignoring its stop token
///   stall                        waits for its stop token, then asks for a retry
///   spin                         never returns
///   segfault, exhaust            ends the process at once, or by using up its memory
///
/// The flag `always` replaces every record's script, and `work` adds microseconds to every call.
class Script {
 public:
  explicit Script(const Flags& flags);

  /// Everything but the effect, so that a batch can have its effects together or not at all.
  [[nodiscard]] lazaret::Verdict attempt(const lazaret::Record& record) const;
  void take_effect(const lazaret::Record& record) const { journal(record, "done"); }
  [[nodiscard]] lazaret::Verdict handle(const lazaret::Record& record) const;

 private:
  void journal(const lazaret::Record& record, std::string_view action) const;

  int journal_;
  bool with_content_;
  std::optional<std::string> always_;
  std::string gate_;
  lazaret::Duration work_;
};

}  // namespace puppet
