#pragma once

#include <array>
#include <functional>
#include <string>

#include <algorithm>
#include <span>
#include "base/json.h"

namespace serac {

// A document is a config file as JSON: {KIND: {NAME: object}}.

// An object refers only to kinds before its own.
constexpr std::array<std::string_view, 9> kKinds{"warehouses", "catalogs",     "scopes",
                                                 "mappings",   "replications", "monitors",
                                                 "migrations", "streams",      "failover-groups"};
constexpr auto kJobKinds = std::span(kKinds).subspan<4>();

inline bool is_job_kind(std::string_view kind) { return std::ranges::contains(kJobKinds, kind); }
// "catalog" for "catalogs".
inline std::string_view singular(std::string_view kind) { return kind.substr(0, kind.size() - 1); }

// The one form of a valid object: lists as lists, properties flat, and paths absolute from `folder`.
Json normalized(std::string_view kind, Json object, const std::string& folder);

// Visits each place in a normalized object that holds another's name, or that object inline.
void for_each_reference(std::string_view kind, Json& object,
                        const std::function<void(std::string_view kind, Json& reference)>& visit);

// The config file, checked, with secrets filled in and catalogs of .pyiceberg.yaml added.
Json read_document(const std::string& file);

}  // namespace serac
