#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/hash.h"
#include "iceberg/position_deletes.h"
#include "replicate/placement.h"

namespace serac {

// A file of the target whose bytes differ from the source's, since it holds paths.
struct Translation {
  std::string path;
  std::uint64_t size = 0;
  DeleteFileFacts facts;
};

// A translation whose plain name is taken by other bytes gets a name that follows from its own.
std::string alternative_name(std::string_view plain_name, std::string_view bytes);
std::string plain_name(std::string_view path);
// The same for every spelling and alternative name of one file.
Hash128 translation_key(std::string_view target_path);

// The files that the target is known to have, to be looked up by their source paths. Thread-safe.
class Inventory {
 public:
  explicit Inventory(const Placement& placement) : placement_(placement) {}

  const Placement& placement() const { return placement_; }

  // It is `compared` if this run has copied it, or found it equal to the source's.
  void add_copy(std::string_view target_path, std::uint64_t size, bool compared = false);
  void add_translation(Translation translation);
  // Notes how the target spells a data file, if not as the mappings would.
  void add_spelling(std::string_view target_path);
  bool has_own_spellings() const;

  std::optional<std::uint64_t> size_of_copy(std::string_view source_path,
                                            bool only_if_compared = false) const;
  Hash128 key_of_translation(std::string_view source_path) const;
  const Translation* translation_of(std::string_view source_path) const;

  // What the replica calls a file, whether or not it has it yet.
  std::string path_of_copy(std::string_view source_path) const;
  std::string path_of_translation(std::string_view source_path) const;

 private:
  template <typename Value>
  using Index = std::unordered_map<Hash128, Value, Hash128::Hasher>;

  const Placement& placement_;
  mutable std::mutex mutex_;
  Index<std::pair<std::uint64_t, bool>> copies_;
  Index<Translation> translations_;
  Index<std::string> spellings_;
  mutable Index<Hash128> keys_;
};

}  // namespace serac
