#pragma once

#include <memory>
#include <string>

#include "catalog/table_id.h"

namespace re2 {
class RE2;
}

namespace serac {

// One namespace, and a table's name or a pattern that must match a whole name.
class Scope {
 public:
  static Scope by_name(std::string label, Namespace space, std::string table);
  // Throws kUsage for a bad pattern.
  static Scope by_pattern(std::string label, Namespace space, const std::string& pattern);
  // "sales.orders", or with * for any run of characters: "sales.*". Throws kUsage.
  static Scope parse(const std::string& text);

  const std::string& label() const { return label_; }
  const Namespace& space() const { return space_; }
  // The name or the pattern.
  const std::string& text() const { return text_; }
  bool matches(const TableId& id) const;

 private:
  std::string label_;
  Namespace space_;
  std::string text_;
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace serac
