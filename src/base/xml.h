#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace serac {

// An element of a small document. Attributes are left out.
struct Xml {
  std::string name;
  std::string text;
  std::vector<Xml> children;

  // The root element, or an element with no name if `document` is not XML.
  static Xml parse(std::string_view document);

  // The first child of that name, or an empty element.
  const Xml& operator[](std::string_view child) const;
};

std::string xml_escape(std::string_view text);

}  // namespace serac
