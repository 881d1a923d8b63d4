#include "gmsh/views.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gmsh/parts.hpp"

namespace tetrefine::io::gmsh {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

struct Header {
  std::string name = "unnamed";
  std::int32_t step = 0;
  std::size_t width = 1;
  double time = 0;
  std::size_t row_count = 0;
};

Header read_header(Input& input) {
  Header header;
  for (std::size_t i = 0, count = input.text_count(1, "string"); i < count; ++i) {
    const std::string_view text = input.quoted_line();
    if (i == 0 && !text.empty()) header.name = as_utf8(text);
  }
  for (std::size_t i = 0, count = input.text_count(1, "real"); i < count; ++i) {
    const auto value = input.number<double>();
    if (i == 0) header.time = value;
  }

  const std::size_t integer_count = input.text_count(1, "integer");
  if (integer_count < 3) input.fail("{} lacks its step, width or length", excerpt(header.name));
  header.step = input.text_int32();
  const std::int32_t width = input.text_int32();
  if (width < 1 || std::cmp_greater(width, max_field_width)) {
    input.fail("{} has {} components, not 1 to {}", excerpt(header.name), width, max_field_width);
  }
  header.width = static_cast<std::size_t>(width);
  header.row_count = input.text_count(1 + header.width, "row");
  for (std::size_t i = 3; i < integer_count; ++i) input.text_int32();
  input.begin_values();
  return header;
}

/// Several sections, one for each partition, may fill the same view.
View& find_view(ViewList& views, const Header& header) {
  const auto [entry, is_new] =
      views.positions[header.name].try_emplace({header.step, header.width}, views.all.size());
  if (is_new) views.all.push_back({header.name, header.step, header.width, header.time});
  return views.all[entry->second];
}

/// Even a short section takes a row for every node or element.
void extend(View& view, std::size_t row_count, Allowance& allowance) {
  allowance.spend(row_count * view.width - view.values.size(), sizeof(double),
                  "the gaps in its fields");
  view.values.resize(row_count * view.width, gap);
}

/// Reads one section into its view.
void read_section(Input& input, ViewList& views, Allowance& allowance, const NumberIndex& owners,
                  std::size_t owner_count, std::string_view noun) {
  const Header header = read_header(input);
  View& view = find_view(views, header);
  extend(view, owner_count, allowance);
  bool overwrites = false;
  std::size_t strays = 0;
  for (std::size_t row = 0; row < header.row_count; ++row) {
    const std::int64_t number = input.is_binary() ? input.int32() : input.size();
    const Index owner = owners.find(number);
    // Gmsh saves only the elements that are in a group, but the data of all.
    if (owner == no_index) {
      ++strays;
      for (std::size_t i = 0; i < view.width; ++i) input.real();
      continue;
    }
    for (double& slot : std::span(view.values).subspan(owner * view.width, view.width)) {
      const double value = input.real();
      overwrites |= !std::isnan(slot) && slot != value;
      slot = value;
    }
  }
  if (strays > 0) {
    input.file().leave_out("the values of {} for {} that the file lacks", excerpt(view.name),
                           counted(strays, noun));
  }
  if (overwrites) {
    input.file().note_left_out("the repeated values of " + excerpt(view.name));
    input.file().warn("{} has several values for one {} in step {}; the last is kept",
                      excerpt(view.name), noun, view.step);
  }
}

std::string step_name(const Step& step) {
  return fmt::format("{} (step {})", step.view, step.number);
}

/// Takes the view's values. A name with several steps gives a field for each.
Field take_field(View& view, const ViewList& views) {
  const auto& steps = views.positions.at(view.name);
  const bool has_steps = steps.begin()->first.first != steps.rbegin()->first.first;
  Field field{has_steps ? step_name({view.name, view.step}) : view.name,
              static_cast<int>(view.width), std::move(view.values)};
  if (has_steps || view.time != 0) field.time = view.time;
  return field;
}

void warn_of_gaps(const FileContext& file, const std::vector<Field>& fields,
                  std::string_view noun) {
  for (const Field& field : fields) {
    const auto* values = std::get_if<Field::Reals>(&field.values);
    if (values == nullptr) continue;
    const auto gaps =
        std::ranges::count_if(*values, [](double value) { return std::isnan(value); });
    const auto rows = static_cast<std::size_t>(gaps / field.width);
    if (rows == 0) continue;
    file.warn("{} has no value for {}, and is NaN there", excerpt(field.name), counted(rows, noun));
  }
}

}  // namespace

std::optional<Step> step_named(std::string_view field) {
  constexpr std::string_view opening = " (step ";
  const std::size_t start = field.rfind(opening);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view rest = field.substr(start + opening.size());
  const std::int64_t number = parse<std::int64_t>(rest.substr(0, rest.size() - 1)).value_or(0);
  const Step step{std::string(field.substr(0, start)), static_cast<std::int32_t>(number)};
  return step.number >= 0 && step_name(step) == field ? std::optional(step) : std::nullopt;
}

std::string owner_name(const MeshData& mesh, int block) {
  const std::string noun(noun_of(mesh, block));
  return block < first_other_block ? noun
                                   : noun + std::to_string(order_of(other_cells(mesh, block)));
}

void Views::read_node_data(Input& input, const NumberIndex& nodes) {
  read_section(input, node_views_, allowance_, nodes, builder_.mesh().vertices.size(), "node");
}

void Views::read_element_data(Input& input) {
  if (indexed_elements_ != builder_.listed_count()) {
    allowance_.spend(indexed_elements_, 64, "its many sections of elements");
    elements_ = NumberIndex(input.file(), builder_.listed_numbers(), "element");
    indexed_elements_ = builder_.listed_count();
  }
  read_section(input, element_views_, allowance_, elements_, indexed_elements_, "element");
}

void Views::finish(const Notes& notes) && {
  MeshData& mesh = builder_.mesh();
  for (View& view : node_views_.all) {
    extend(view, mesh.vertices.size(), allowance_);
    mesh.point_fields.push_back(take_field(view, node_views_));
  }
  for (View& view : element_views_.all) {
    extend(view, builder_.listed_count(), allowance_);
    // NaN only fills the rows of the elements that lack the field.
    const Blocks blocks = builder_.blocks_with_values(view.values, view.width);
    builder_.add_element_field(take_field(view, element_views_), blocks);
  }
  join_parts(mesh.point_fields, notes.fields_of("node"));
  for (int block = 0; block < block_count(mesh); ++block) {
    join_parts(elements_of(mesh, block).fields, notes.fields_of(owner_name(mesh, block)));
  }
}

void warn_of_gaps(const FileContext& file, const MeshData& mesh) {
  warn_of_gaps(file, mesh.point_fields, "node");
  for (const int block : blocks_in(mesh, {3, 2, 1, 0})) {
    warn_of_gaps(file, elements_of(mesh, block).fields, noun_of(mesh, block));
  }
}

}  // namespace tetrefine::io::gmsh
