#include "table/selection.h"

#include <algorithm>
#include <set>

#include "base/error.h"

namespace serac {
namespace {

constexpr std::size_t kMostNamesShown = 5;

std::string near_or_first(std::string_view word, Strings names) {
  if (const Strings near = near_names(word, names, kMostNamesShown); !near.empty()) {
    return "; near names: " + join(near, ", ");
  }
  names.resize(std::min(names.size(), kMostNamesShown));
  return names.empty() ? "" : "; there are: " + join(names, ", ");
}

std::string why_nothing_matches(const Scope& scope, const Catalog& catalog) {
  const Namespace& space = scope.space();
  Strings names;
  if (catalog.load_namespace(space)) {
    for (Listed& listed : catalog.list(space)) names.push_back(std::move(listed.name));
    return cat("scope '{}' matches no table in namespace {}{}", scope.label(), namespace_name(space),
               near_or_first(scope.text(), names));
  }
  Namespace parent(space.begin(), space.end() - (space.empty() ? 0 : 1));
  while (!parent.empty() && !catalog.load_namespace(parent)) parent.pop_back();
  for (const Namespace& other : catalog.list_namespaces(parent)) names.push_back(namespace_name(other));
  return cat("scope '{}' matches no table: there is no namespace {}{}", scope.label(), namespace_name(space),
             near_or_first(namespace_name(space), names));
}

}  // namespace

bool Selection::covers(const TableId& id) const {
  const auto matches = [&](const Scope& scope) { return scope.matches(id); };
  return (include.empty() || std::ranges::any_of(include, matches)) && std::ranges::none_of(exclude, matches);
}

std::vector<Namespace> Selection::namespaces(const Catalog& catalog) const {
  if (include.empty()) return all_namespaces_of(catalog);
  std::set<Namespace> spaces;
  for (const Scope& scope : include) spaces.insert(scope.space());
  return {spaces.begin(), spaces.end()};
}

std::vector<Selected> Selection::neighbours(const Catalog& catalog) const {
  std::vector<Selected> found;
  for (const Namespace& space : namespaces(catalog)) {
    for (Listed& listed : catalog.list(space))
      found.push_back({{space, std::move(listed.name)}, listed.kind, std::move(listed.metadata_location)});
  }
  std::ranges::sort(found, {}, &Selected::id);
  return found;
}

std::vector<Selected> Selection::list(const Catalog& catalog, Observer& observer) const {
  std::vector<Selected> found = neighbours(catalog);
  if (found.empty()) catalog.check_exists();
  for (const std::vector<Scope>* scopes : {&include, &exclude}) {
    for (const Scope& scope : *scopes) {
      if (std::ranges::none_of(found, [&](const Selected& one) { return scope.matches(one.id); })) {
        observer.warned(why_nothing_matches(scope, catalog));
      }
    }
  }
  std::erase_if(found, [&](const Selected& one) { return !covers(one.id); });
  return found;
}

}  // namespace serac
