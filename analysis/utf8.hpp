#pragma once

#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <string>

namespace ppt {

/// Converts UTF-16 with a byte-order mark, as PowerShell's `>` writes it. Other bytes stay.
inline std::string as_utf8(std::string bytes) {
  if (!bytes.starts_with("\xff\xfe")) return bytes;
  std::u16string wide(bytes.size() / 2, 0);
  std::memcpy(wide.data(), bytes.data(), 2 * wide.size());
  return boost::locale::conv::utf_to_utf<char>(wide);
}

}  // namespace ppt
