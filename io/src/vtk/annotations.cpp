#include "vtk/annotations.hpp"

#include <algorithm>
#include <utility>

#include "common/scanner.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::io::vtk {
namespace {

std::string on_one_line(std::string name) {
  std::ranges::replace(name, '\n', ' ');
  return name;
}

std::int32_t read_int32(Scanner& scanner) {
  const auto value = scanner.number<std::int64_t>();
  if (!std::in_range<std::int32_t>(value)) scanner.fail("{} is out of range", value);
  return static_cast<std::int32_t>(value);
}

Tag read_tag(Scanner& scanner) {
  Tag tag{.entity = read_int32(scanner)};
  for (std::int32_t i = read_int32(scanner); i > 0; --i) tag.groups.push_back(read_int32(scanner));
  return tag;
}

Annotations read_entries(Scanner scanner) {
  Annotations annotations;
  for (std::string_view kind = scanner.word(); !kind.empty(); kind = scanner.word()) {
    const int dimension = read_int32(scanner);
    if (dimension < 0 || dimension > 3) scanner.fail("{} is no dimension", dimension);
    if (kind == "group") {
      annotations.groups.push_back(
          {dimension, read_int32(scanner), std::string(scanner.quoted_line())});
    } else if (kind == "tag") {
      annotations.tags.push_back({dimension, read_tag(scanner)});
    } else if (kind == "filled") {
      annotations.filled.push_back({dimension, std::string(scanner.quoted_line())});
    } else {
      scanner.fail("{} is no kind of entry", excerpt(kind));
    }
  }
  return annotations;
}

}  // namespace

std::string to_text(const Annotations& annotations) {
  std::string text;
  for (const auto& [dimension, number, name] : annotations.groups) {
    text += fmt::format("group {} {} \"{}\"\n", dimension, number, on_one_line(name));
  }
  for (const auto& [dimension, tag] : annotations.tags) {
    text += fmt::format("tag {} {} {}", dimension, tag.entity, tag.groups.size());
    for (const std::int32_t group : tag.groups) text += fmt::format(" {}", group);
    text += '\n';
  }
  for (const auto& [dimension, array] : annotations.filled) {
    text += fmt::format("filled {} \"{}\"\n", dimension, array);
  }
  return text;
}

Annotations parse_annotations(const FileContext& file, std::string_view text) {
  try {
    return read_entries(Scanner(file, text));
  } catch (const InvalidInput&) {
    file.warn("{} is damaged, so group names, overlaps and entities are left out",
              annotation_array);
    return {};
  }
}

}  // namespace tetrefine::io::vtk
