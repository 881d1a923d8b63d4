#include "vtk/annotations.hpp"

#include <algorithm>
#include <utility>

#include "common/records/scanner.hpp"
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
    const int least = kind == "kind" || kind == "time" ? FieldPlace::nodes : 0;
    const int most = kind == "group" || kind == "tag" ? 3 : FieldPlace::last;
    if (dimension < least || dimension > most) scanner.fail("{} is no dimension", dimension);
    const auto read_place = [&] {
      return FieldPlace{dimension, std::string(scanner.quoted_line())};
    };
    if (kind == "group") {
      annotations.groups.push_back(
          {dimension, read_int32(scanner), std::string(scanner.quoted_line())});
    } else if (kind == "tag") {
      annotations.tags.push_back({dimension, read_tag(scanner)});
    } else if (kind == "filled") {
      annotations.filled.push_back(read_place());
    } else if (kind == "kind") {
      const std::optional<FieldKind> chosen = field_kind_named(scanner.word());
      if (!chosen) scanner.fail("there is no such kind of field");
      annotations.kinds[read_place()] = *chosen;
    } else if (kind == "time") {
      const auto time = scanner.number<double>();
      annotations.times[read_place()] = time;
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
  for (const auto& [place, kind] : annotations.kinds) {
    text += fmt::format("kind {} {} \"{}\"\n", place.dimension, name_of(kind), place.array);
  }
  for (const auto& [place, time] : annotations.times) {
    text += fmt::format("time {} {} \"{}\"\n", place.dimension, time, place.array);
  }
  return text;
}

Annotations parse_annotations(const FileContext& file, std::string_view text) {
  try {
    return read_entries(Scanner(file, text));
  } catch (const InvalidInput&) {
    file.leave_out("the group names, overlaps, entities and kinds in {}, which is damaged",
                   annotation_array);
    return {};
  }
}

}  // namespace tetrefine::io::vtk
