#include "catalog/hive/thrift.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"

namespace serac {
namespace {

constexpr int kDeepest = 32;
constexpr std::uint32_t kLargestSize = 256 * kMiB;

[[noreturn]] void refuse() { fail(Fault::kFailed, "the reply is not Thrift"); }

std::size_t read_size(const Thrift::Input& input) {
  const auto size = load_big_endian<std::uint32_t>(input(4));
  if (size > kLargestSize) refuse();
  return size;
}

void write_size(std::string& out, std::size_t size) { out += big_endian(static_cast<std::uint32_t>(size)); }

}  // namespace

Thrift::Thrift() = default;
Thrift::Thrift(const Thrift&) = default;
Thrift::Thrift(Thrift&&) noexcept = default;
Thrift& Thrift::operator=(const Thrift&) = default;
Thrift& Thrift::operator=(Thrift&&) noexcept = default;
Thrift::~Thrift() = default;

Thrift::Thrift(Type type, std::int64_t number) : type_(type), number_(number) {}

Thrift::Thrift(std::string text) : type_(Type::kString), text_(std::move(text)) {}

Thrift::Thrift(const Strings& texts)
    : type_(Type::kList), item_type_(Type::kString), items_(texts.begin(), texts.end()) {}

Thrift::Thrift(const Properties& properties)
    : type_(Type::kMap), key_type_(Type::kString), item_type_(Type::kString) {
  for (const auto& [key, value] : properties) {
    items_.emplace_back(key);
    items_.emplace_back(value);
  }
}

Thrift Thrift::record(std::initializer_list<Field> fields) {
  Thrift record(Type::kRecord, 0);
  for (const auto& [id, value] : fields) {
    if (value.is_set()) record.set(id, value);
  }
  return record;
}

Thrift Thrift::list(std::vector<Thrift> items) {
  Thrift list(Type::kList, 0);
  list.item_type_ = items.empty() ? Type::kRecord : items.front().type_;
  list.items_ = std::move(items);
  return list;
}

Strings Thrift::texts() const {
  Strings texts;
  for (const Thrift& item : items_) texts.push_back(item.text_);
  return texts;
}

Properties Thrift::properties() const {
  Properties properties;
  for (std::size_t i = 0; i + 1 < items_.size(); i += 2) properties[items_[i].text_] = items_[i + 1].text_;
  return properties;
}

const Thrift& Thrift::operator[](std::int16_t id) const {
  static const Thrift unset;
  const auto found = std::ranges::find(ids_, id);
  return found == ids_.end() ? unset : items_[static_cast<std::size_t>(found - ids_.begin())];
}

void Thrift::set(std::int16_t id, Thrift value) {
  type_ = Type::kRecord;
  if (const auto found = std::ranges::find(ids_, id); found != ids_.end()) {
    items_[static_cast<std::size_t>(found - ids_.begin())] = std::move(value);
    return;
  }
  ids_.push_back(id);
  items_.push_back(std::move(value));
}

std::size_t Thrift::width_of(Type type) {
  if (type == Type::kBool || type == Type::kByte) return 1;
  if (type == Type::kI16) return 2;
  if (type == Type::kI32) return 4;
  return type == Type::kI64 || type == Type::kDouble ? 8 : 0;
}

void Thrift::write(std::string& out) const {
  if (const std::size_t width = width_of(type_)) {
    out += big_endian(number_).substr(sizeof(number_) - width);
  } else if (type_ == Type::kString) {
    write_size(out, text_.size());
    out += text_;
  } else if (type_ == Type::kRecord) {
    for (std::size_t i = 0; i < items_.size(); ++i) {
      out += static_cast<char>(items_[i].type_) + big_endian(ids_[i]);
      items_[i].write(out);
    }
    out += static_cast<char>(Type::kStop);
  } else {
    if (type_ == Type::kMap) out += static_cast<char>(key_type_);
    out += static_cast<char>(item_type_);
    write_size(out, type_ == Type::kMap ? items_.size() / 2 : items_.size());
    for (const Thrift& item : items_) item.write(out);
  }
}

Thrift Thrift::read(Type type, const Input& input, int depth) {
  if (depth > kDeepest) refuse();
  const auto read_type = [&] { return static_cast<Type>(input(1).front()); };
  Thrift value(type, 0);
  if (const std::size_t width = width_of(type)) {
    value.number_ = load_big_endian<std::int64_t>(input(width)) >> (8 * (sizeof(number_) - width));
  } else if (type == Type::kString) {
    value.text_ = input(read_size(input));
  } else if (type == Type::kRecord) {
    for (Type next = read_type(); next != Type::kStop; next = read_type()) {
      value.ids_.push_back(load_big_endian<std::int16_t>(input(2)));
      value.items_.push_back(read(next, input, depth + 1));
    }
  } else if (type == Type::kMap || type == Type::kSet || type == Type::kList) {
    if (type == Type::kMap) value.key_type_ = read_type();
    value.item_type_ = read_type();
    for (std::size_t left = read_size(input); left > 0; --left) {
      if (type == Type::kMap) value.items_.push_back(read(value.key_type_, input, depth + 1));
      value.items_.push_back(read(value.item_type_, input, depth + 1));
    }
  } else {
    refuse();
  }
  return value;
}

}  // namespace serac
