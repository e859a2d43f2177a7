#include "config/scope.h"

#include <re2/re2.h>

#include "base/error.h"

namespace serac {

Scope Scope::by_name(std::string label, Namespace space, std::string table) {
  Scope scope;
  scope.label_ = std::move(label);
  scope.space_ = std::move(space);
  scope.text_ = std::move(table);
  return scope;
}

Scope Scope::by_pattern(std::string label, Namespace space, const std::string& pattern) {
  Scope scope = by_name(std::move(label), std::move(space), pattern);
  re2::RE2::Options options(re2::RE2::Quiet);
  options.set_dot_nl(true);  // Otherwise .* would pass over a name with a line break in it.
  scope.pattern_ = std::make_shared<const re2::RE2>(pattern, options);
  if (!scope.pattern_->ok()) {
    fail(Fault::kUsage, "'{}' is not a regular expression: {}{}", pattern, scope.pattern_->error(),
         pattern.starts_with('*') ? "; write .* for any name" : "");
  }
  return scope;
}

Scope Scope::parse(const std::string& text) {
  TableId id = TableId::parse(text);
  if (!id.name.contains('*')) return by_name(text, std::move(id.space), std::move(id.name));
  Strings pieces = split(id.name, '*');
  for (std::string& piece : pieces) piece = re2::RE2::QuoteMeta(piece);
  return by_pattern(text, std::move(id.space), join(pieces, ".*"));
}

bool Scope::matches(const TableId& id) const {
  return id.space == space_ && (pattern_ ? re2::RE2::FullMatch(id.name, *pattern_) : id.name == text_);
}

}  // namespace serac
