#include "app/context.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

namespace lazaret::app {

std::string local_person(std::string_view claimed_name) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  getpwuid_r(getuid(), &entry, storage.data(), storage.size(), &found);
  // Containers often run under a number that has no name.
  const std::string login = found != nullptr ? found->pw_name : fmt::format("uid{}", getuid());
  utsname machine{};
  uname(&machine);
  const auto account = fmt::format("{}@{}", login, std::data(machine.nodename));
  return claimed_name.empty() ? account : fmt::format("{} ({})", claimed_name, account);
}

}  // namespace lazaret::app
