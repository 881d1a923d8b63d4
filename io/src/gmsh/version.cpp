#include <fstream>
#include <string>

#include "common/files/file_context.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io {

std::optional<GmshVersion> gmsh_version_of(const std::filesystem::path& path) {
  // A look into a pipe would take its bytes from the reader.
  std::error_code unreadable;
  if (FileContext(path).extension() != ".msh" || !is_regular_file(path, unreadable)) return {};
  std::ifstream stream(path, std::ios::binary);
  for (std::string word; stream >> word;) {
    const std::string_view title = without_byte_order_mark(word);
    if (title == "$NOD") return GmshVersion::v2_2;
    if (title != "$MeshFormat") continue;
    stream >> word;
    const std::optional<double> version = parse<double>(word);
    if (!version) break;
    return *version < 4 ? GmshVersion::v2_2 : GmshVersion::v4_1;
  }
  return {};
}

}  // namespace tetrefine::io
