#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace serac {

using Strings = std::vector<std::string>;

Strings split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<std::string> environment_variable(const std::string& name);

bool is_utf8(std::string_view bytes);
std::string_view first_characters(std::string_view utf8, std::size_t count);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);
std::string to_base64(std::string_view bytes);
// Without padding.
std::string to_base64url(std::string_view bytes);
std::string from_base64(std::string_view text);
// Escapes all but RFC 3986's unreserved characters and those in `keep`.
std::string percent_encode(std::string_view text, std::string_view keep = "");
std::string percent_decode(std::string_view text);

std::size_t edit_distance(std::string_view a, std::string_view b);
// Up to `most` candidates that `word` could be a slip for, best first.
Strings near_names(std::string_view word, std::span<const std::string> candidates, std::size_t most);
// "; did you mean 'x'?", or the list of candidates when none is near.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

// "1 file", "2 files".
std::string count_of(std::uint64_t count, std::string_view noun);
std::string format_bytes(std::uint64_t bytes);
// Reads "1024", "10MiB", "1.5 GB" or "10M" (binary), with an optional "/s".
std::optional<std::uint64_t> parse_bytes(std::string_view text);

}  // namespace serac
