#include "table/selection.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "table/dated_names.h"

namespace serac {
namespace {

constexpr std::size_t kMaxNamesShown = 5;

std::string near_or_first(std::string_view word, Strings names) {
  if (const Strings near = near_names(word, names, kMaxNamesShown); !near.empty()) {
    return "; near names: " + join(near, ", ");
  }
  names.resize(std::min(names.size(), kMaxNamesShown));
  return names.empty() ? "" : "; there are: " + join(names, ", ");
}

std::string why_nothing_matches(const Scope& scope, const Catalog& catalog) {
  const Namespace& space = scope.space();
  if (scope.root() != space) return format("scope '{}' matches no table", scope.label());
  Strings names;
  if (catalog.load_namespace(space)) {
    for (Listed& listed : catalog.list(space)) names.push_back(std::move(listed.name));
    return format("scope '{}' matches no table in namespace {}{}", scope.label(), namespace_name(space),
                  near_or_first(scope.text(), names));
  }
  Namespace parent(space.begin(), space.end() - (space.empty() ? 0 : 1));
  while (!parent.empty() && !catalog.load_namespace(parent)) parent.pop_back();
  for (const Namespace& other : catalog.list_namespaces(parent)) names.push_back(namespace_name(other));
  return format("scope '{}' matches no table: there is no namespace {}{}", scope.label(),
                namespace_name(space), near_or_first(namespace_name(space), names));
}

std::vector<Selected> list_neighbours(const Selection& selection, const Catalog& catalog,
                                      bool by_given_names) {
  std::vector<Selected> found;
  for (const Namespace& space : selection.namespaces(catalog)) {
    std::vector<Listed> all;
    if (const auto failure = failure_of([&] { all = catalog.list(space); })) {
      const TableId any{space, "*"};
      if (failure->fault() != Fault::kDenied || by_given_names || !Selection{selection.include}.covers(any))
        throw Error(*failure);
      // It stands for the tables that cannot be seen, and fails in their place while the others go on.
      all = {{any.name}};
    }
    for (Listed& listed : all) {
      TableId id{space, std::move(listed.name)};
      if (TableId given = listed.given_name.value_or(TableId{});
          by_given_names && catalog.stored_name(given) == catalog.stored_name(id))
        id = std::move(given);
      found.push_back({std::move(id), listed.kind, std::move(listed.metadata_location)});
    }
  }
  std::ranges::sort(found, {}, &Selected::id);
  found.erase(std::ranges::unique(found, {}, &Selected::id).begin(), found.end());
  return found;
}

}  // namespace

bool Selection::covers(const TableId& id) const {
  const auto matches = [&](const Scope& scope) { return scope.matches(id); };
  const auto names_it = [&](const Scope& scope) { return !scope.is_pattern() && matches(scope); };
  if (is_displaced_name(id.name) && std::ranges::none_of(include, names_it)) return false;
  return (include.empty() || std::ranges::any_of(include, matches)) && std::ranges::none_of(exclude, matches);
}

std::vector<Namespace> Selection::namespaces(const Catalog& catalog) const {
  if (include.empty()) return all_namespaces_of(catalog);
  std::set<Namespace> spaces;
  std::set<Namespace> parents;
  for (const Scope& scope : include) {
    const Namespace root = scope.root();
    if (!root.empty() && scope.matches_namespace(root)) spaces.insert(root);
    if (scope.leads_below(root) && (root.empty() || catalog.load_namespace(root))) parents.insert(root);
  }
  // A child sorts after its parent, so the loop comes to it.
  for (const Namespace& parent : parents) {
    for (const Namespace& child : catalog.list_namespaces(parent)) {
      for (const Scope& scope : include) {
        if (scope.matches_namespace(child)) spaces.insert(child);
        if (child.size() > parent.size() && scope.leads_below(child)) parents.insert(child);
      }
    }
  }
  return {spaces.begin(), spaces.end()};
}

std::vector<Selected> Selection::left_in_target(const Catalog& target,
                                                const std::set<TableId>& present) const {
  std::vector<Selected> tables = neighbours_in_target(target);
  std::erase_if(tables, [&](const Selected& table) {
    const std::vector<TableId> sources = sources_of(table.id);
    return table.kind == ObjectKind::kOther || sources.empty() || is_displaced_name(table.id.name) ||
           std::ranges::any_of(sources, [&](const TableId& source) { return present.contains(source); });
  });
  return tables;
}

std::vector<Selected> Selection::neighbours_in_target(const Catalog& target) const {
  Selection wider{include};
  if (!include.empty()) wider.include.append_range(renaming.targets());
  return list_neighbours(wider, target, true);
}

std::vector<TableId> Selection::sources_of(const TableId& target) const {
  std::vector<TableId> sources = renaming.sources_of(target);
  std::erase_if(sources, [&](const TableId& id) { return !covers(id); });
  return sources;
}

std::vector<Selected> Selection::neighbours(const Catalog& catalog) const {
  return list_neighbours(*this, catalog, false);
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
