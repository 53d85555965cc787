#pragma once

#include <string>
#include <string_view>

#include "reports/html.hpp"

namespace ppt::page {

/// A table as wide as the page, from the markup of its rows. Its first column wraps, and on a
/// narrow page each row becomes a paragraph.
inline std::string wide_table(std::string_view rows) {
  return "<div class=scroll><table class=wide>\n" + std::string(rows) + "</table></div>\n";
}

/// A cell whose label shows if the page is too narrow for the table's heading.
inline std::string labelled(std::string_view label, std::string_view text) {
  return "<td data-label=\"" + html::escape(label) + "\">" + html::escape(text);
}

}  // namespace ppt::page
