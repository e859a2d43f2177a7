#include "base/text.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <bit>
#include "base/error.h"

namespace serac {

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): serac never sets any.
  if (value == nullptr) return std::nullopt;
  return value;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(bytes.size() * 2, '\0');
  for (std::size_t at = 0; const unsigned char byte : bytes) {
    text[at++] = kDigits[byte >> 4];
    text[at++] = kDigits[byte & 15];
  }
  return text;
}

std::string to_base64(std::string_view bytes) {
  const std::vector<unsigned char> input(bytes.begin(), bytes.end());
  std::vector<unsigned char> text((bytes.size() + 2) / 3 * 4 + 1);
  const int length = EVP_EncodeBlock(text.data(), input.data(), static_cast<int>(input.size()));
  return {text.begin(), text.begin() + length};
}

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string from_base64(std::string_view text) {
  text = trim(text);
  const std::vector<unsigned char> input(text.begin(), text.end());
  std::vector<unsigned char> bytes(text.size() + 1);
  int length = EVP_DecodeBlock(bytes.data(), input.data(), static_cast<int>(input.size()));
  for (; text.ends_with('='); text.remove_suffix(1)) --length;
  if (length < 0) fail(Fault::kUsage, "a key is not valid base64");
  return {bytes.begin(), bytes.begin() + length};
}

std::string percent_encode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (plain || std::string_view("-._~").contains(c) || keep.contains(c)) {
      encoded += c;
    } else {
      encoded += format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text[0] == '%' &&
                        std::from_chars(text.begin() + 1, text.begin() + 3, byte, 16).ptr == text.begin() + 3;
    decoded += escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

Strings near_names(std::string_view word, std::span<const std::string> candidates, std::size_t most) {
  const std::string wanted = to_lower(word);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string lower = to_lower(candidate);
    const std::size_t distance = edit_distance(wanted, lower);
    const bool overlaps = wanted.size() > 2 && (lower.contains(wanted) || wanted.starts_with(lower));
    if (overlaps || distance <= std::max<std::size_t>(2, wanted.size() / 3)) {
      ranked.emplace_back(distance, candidate);
    }
  }
  std::ranges::sort(ranked);
  Strings names;
  for (auto& [distance, name] : ranked) {
    if (names.size() < most) names.push_back(std::move(name));
  }
  return names;
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  const Strings nearest = near_names(word, candidates, 1);
  if (!nearest.empty()) return format("; did you mean '{}'?", nearest[0]);
  if (candidates.empty()) return "";
  return "; expected one of: " + join(candidates.first(std::min<std::size_t>(candidates.size(), 20)), ", ");
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return format("{:.1f} {}", value, kUnits[unit]);
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  text = trim(text);
  if (text.ends_with("/s")) text.remove_suffix(2);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  const std::string_view unit = trim({end, text.end()});
  if (error != std::errc()) return std::nullopt;
  if (!unit.empty() && unit != "B") {
    const std::size_t power = std::string_view("kmgtp").find(to_lower(unit)[0]);
    const std::string_view rest = unit.substr(1);  // "Mb" could mean bits, so it is not guessed at.
    if (power == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "i" || rest == "iB")) {
      return std::nullopt;
    }
    value *= std::pow(rest == "B" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
  }
  if (std::isnan(value) || value < 0 || value > 1e18) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto lead = static_cast<unsigned char>(bytes.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 1 || length > 4 || lead == 0xc0 || lead == 0xc1 ||
        first_characters(bytes, 1).size() != std::max<std::size_t>(length, 1))
      return false;
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return true;
}

std::string_view first_characters(std::string_view utf8, std::size_t count) {
  std::size_t end = 0;
  for (; end < utf8.size(); ++end) {
    const bool starts_character = (static_cast<unsigned char>(utf8[end]) & 0xc0U) != 0x80U;
    if (starts_character && count-- == 0) break;
  }
  return utf8.substr(0, end);
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* pair = &digits[2 * i];
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace serac
