#pragma once

#include <string>

#include "common/files/file_context.hpp"

namespace tetrefine::io::table {

/// The file's text. UTF-16, known by its byte-order mark, is converted to UTF-8. Each row is
/// one line, and lines end with line feeds.
[[nodiscard]] std::string read_text(const FileContext& file);

}  // namespace tetrefine::io::table
