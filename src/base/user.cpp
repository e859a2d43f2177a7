#include "base/user.h"

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "base/text.h"

namespace serac {

std::string hadoop_user_name() {
  if (auto name = environment_variable("HADOOP_USER_NAME")) return *name;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? found->pw_name : "serac";
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace serac
