#include "support/testing.h"

#include <algorithm>
#include <filesystem>

#include "base/hash.h"

namespace serac {

Scratch::Scratch() : path_(std::filesystem::temp_directory_path() / ("serac-test-" + random_uuid())) {
  std::filesystem::create_directories(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Strings files_below(const std::string& folder) {
  Strings files;
  if (!std::filesystem::exists(folder)) return files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.contains(part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

testing::AssertionResult fails_with(Fault fault, std::string_view part, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.fault() == fault) return contains(error.what(), part);
    return testing::AssertionFailure() << "it failed with another kind of fault: " << error.what();
  }
  return testing::AssertionFailure() << "it did not fail";
}

}  // namespace serac
