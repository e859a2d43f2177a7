#include "iceberg/metadata_cache.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <unordered_map>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"

namespace serac {
namespace {

// Of text, which takes five times as much once it is parsed.
constexpr std::size_t kCachedBytes = 24 * kMiB;

// A document cut into the objects in its top-level arrays, and the rest.
struct Pieces {
  std::string outline;  // With {} for each item.
  std::vector<std::string_view> items;
  std::size_t commas = 0;
};

// Where the string that opens at `at` closes.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at;
}

// It validates nothing. All of the text is in some piece, and the parser sees each.
Pieces cut_out_items(std::string_view text) {
  Pieces pieces;
  std::string open;
  std::size_t taken = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      at = end_of_string(text, at);
    } else if (letter == ',') {
      ++pieces.commas;
    } else if (letter == '{' || letter == '[') {
      open += letter;
      if (open == "{[{") pieces.outline += text.substr(taken, at - taken);
      if (open == "{[{") taken = at;
    } else if ((letter == '}' || letter == ']') && !open.empty()) {
      if (open == "{[{") {
        pieces.items.push_back(text.substr(taken, at + 1 - taken));
        pieces.outline += "{}";
        taken = at + 1;
      }
      open.pop_back();
    }
  }
  pieces.outline += text.substr(taken);
  return pieces;
}

// The items of each table's last file, by the hash of their text.
class ItemCache {
 public:
  using Items = std::unordered_map<Hash128, Json, Hash128::Hasher>;

  static ItemCache& instance() {
    static auto* const cache = new ItemCache();  // Never destroyed, since that would only delay the exit.
    return *cache;
  }

  Items take(const std::string& location) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(tables_, location, &Table::location);
    if (found == tables_.end()) return {};
    Items items = std::move(found->items);
    tables_.erase(found);
    return items;
  }

  void keep(std::string location, Items items, std::size_t bytes) {
    std::list<Table> dropped;  // Freed after the lock.
    const std::scoped_lock lock(mutex_);
    tables_.push_front({std::move(location), std::move(items), bytes});
    std::size_t total = 0;
    const auto first_dropped = std::ranges::find_if(
        tables_, [&](const Table& table) { return (total += table.bytes) > kCachedBytes; });
    dropped.splice(dropped.end(), tables_, first_dropped, tables_.end());
  }

 private:
  struct Table {
    std::string location;
    Items items;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::list<Table> tables_;  // Newest first.
};

Json assemble(const Pieces& pieces, std::size_t bytes) {
  Json outline = Json::parse(pieces.outline);
  if (!outline.is_object()) return outline;
  const std::string location = outline["location"].text();
  const ItemCache::Items before = ItemCache::instance().take(location);
  ItemCache::Items now(pieces.items.size());
  std::vector<Json::Member> members = outline.members();
  for (std::size_t index = 0; Json::Member& member : members) {
    if (!member.second.is_array()) continue;
    for (Json& item : member.second.items()) {
      if (!item.is_object()) continue;
      const std::string_view text = pieces.items.at(index++);
      const Hash128 hash = hash128(text);
      const auto known = before.find(hash);
      item = known != before.end() ? known->second : Json::parse(text);
      item.freeze();
      now.emplace(hash, item);
    }
  }
  if (bytes <= kCachedBytes) ItemCache::instance().keep(location, std::move(now), bytes);
  return Json::object_of(std::move(members));
}

}  // namespace

Json parse_with_cached_snapshots(std::string_view text) {
  const Pieces pieces = cut_out_items(text);
  Json json;
  // Only the whole text shows that it has too many values, or at which byte it is wrong.
  if (pieces.commas > text.size() / 16 || failure_of([&] { json = assemble(pieces, text.size()); }))
    return Json::parse(text);
  return json;
}

}  // namespace serac
