#include "base/xml.h"

#include <algorithm>
#include <pugixml.hpp>

namespace serac {
namespace {

Xml convert(const pugi::xml_node& node, int depth_left) {
  Xml element{node.name(), node.text().get(), {}};
  for (const pugi::xml_node& child : node.children()) {
    if (child.type() == pugi::node_element && depth_left > 0) {
      element.children.push_back(convert(child, depth_left - 1));
    }
  }
  return element;
}

}  // namespace

Xml Xml::parse(std::string_view document) {
  pugi::xml_document parsed;
  if (!parsed.load_buffer(document.data(), document.size(),
                          pugi::parse_default | pugi::parse_ws_pcdata_single)) {
    return {};
  }
  return convert(parsed.document_element(), 32);
}

const Xml& Xml::operator[](std::string_view child) const {
  static const Xml empty;
  const auto found = std::ranges::find(children, child, &Xml::name);
  return found == children.end() ? empty : *found;
}

std::string xml_escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += "&#" + std::to_string(c) + ";";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace serac
