#include <array>

#include "abaqus/conventions.hpp"
#include "abaqus/element_types.hpp"
#include "abaqus/groups_to_sets.hpp"
#include "abaqus/short_real.hpp"
#include "common/cell_faces.hpp"
#include "common/mesh_builder.hpp"
#include "common/sink.hpp"
#include "common/text.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace abaqus {
namespace {

constexpr std::int64_t max_node_number = 999'999'999;
/// A line holds 16 items at most.
constexpr std::size_t items_per_line = 16;

bool is_back(const Group& group) {
  return group.dimension == 2 && group.name.ends_with(back_suffix);
}

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh, OutputFile& output)
      : file_(file),
        mesh_(mesh),
        sink_(output),
        node_numbers_(file.path(), mesh),
        sets_(find_sets(file, mesh)) {}

  void write() {
    sink_.write("*HEADING\nMesh written by tetrefine\n");
    write_nodes();
    for (const int dimension : {3, 2, 1}) write_elements(dimension);
    for (const OutputSet& set : sets_.element_sets) write_element_set(set);
    for (const OutputSet& set : sets_.node_sets) write_node_set(set);
    write_surfaces();
    sink_.flush();
    warn_of_losses();
  }

 private:
  void write_nodes() {
    sink_.write("*NODE\n");
    std::vector<Index> rounded;
    for (Index node = 0; node < mesh_.vertices.size(); ++node) {
      const std::int64_t number = node_numbers_.of(node);
      if (number > max_node_number) {
        file_.fail("the node number {} is above {}, the largest that Abaqus takes", number,
                   max_node_number);
      }
      const Point& point = mesh_.vertices[node];
      const ShortReal x = short_real(point.x), y = short_real(point.y), z = short_real(point.z);
      sink_.print("{}, {}, {}, {}\n", number, x.text, y.text, z.text);
      if (!x.is_exact || !y.is_exact || !z.is_exact) rounded.push_back(node);
    }
    for (const Index node : rounded) {
      const Point& point = mesh_.vertices[node];
      sink_.print("{}node, {}, {}, {}, {}\n", note_prefix, node_numbers_.of(node), point.x, point.y,
                  point.z);
    }
  }

  /// The type that the group names, if it still has the right number of nodes.
  [[nodiscard]] std::string_view type_of(const Group& group) const {
    const std::string_view name = std::string_view(group.name).substr(type_prefix.size());
    const ElementType type = find_element_type(name).value_or(ElementType{});
    if (type.dimension == group.dimension && type.nodes == mesh_.nodes_per_element(group.dimension))
      return name;
    const std::string_view plain = default_type(group.dimension, mesh_.order);
    file_.warn("the elements of type {} have another order now, and are written as {}", name,
               plain);
    return plain;
  }

  void write_elements(int dimension) {
    numbers_of(dimension).resize(mesh_.element_count(dimension));
    for (const GroupMembers& type : sets_.types) {
      if (type.group.dimension == dimension)
        write_block(dimension, type_of(type.group), type.elements);
    }
    std::vector<Index> plain;
    if (dimension == 3) {
      for (Index cell = 0; cell < numbers_of(3).size(); ++cell) plain.push_back(cell);
    } else {
      for (const OutputSet& set : sets_.element_sets) {
        for (const auto& [group, elements] : set.groups) {
          if (group.dimension == dimension)
            plain.insert(plain.end(), elements.begin(), elements.end());
        }
      }
    }
    write_block(dimension, default_type(dimension, mesh_.order), plain);
  }

  /// Writes and numbers those of the elements that are not written yet.
  void write_block(int dimension, std::string_view type, const std::vector<Index>& elements) {
    const std::size_t size = mesh_.nodes_per_element(dimension);
    const Index before = element_count_;
    for (const Index element : elements) {
      Index& number = numbers_of(dimension)[element];
      if (number != 0) continue;
      if (element_count_ == before) sink_.print("*ELEMENT, TYPE={}\n", type);
      number = ++element_count_;
      sink_.print("{}", number);
      const Index* nodes = &mesh_.elements(dimension).nodes[element * size];
      for (std::size_t i = 0; i < size; ++i) {
        // A beam lists its middle node between its ends.
        const std::size_t place = dimension == 1 && size == 3 ? (3 - i) % 3 : i;
        sink_.print(", {}", node_numbers_.of(nodes[place]));
      }
      sink_.write("\n");
    }
  }

  void write_origins(const OutputSet& set) {
    for (const auto& [group, elements] : set.groups) {
      if (is_back(group)) continue;
      sink_.print("{}group, {}, {}, {}\n", note_prefix, group.dimension, group.number,
                  printable(group.name));
    }
  }

  void write_list(std::string_view keyword, const OutputSet& set,
                  std::vector<std::int64_t> numbers) {
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    write_origins(set);
    sink_.print("*{0}, {0}={1}\n", keyword, set.label);
    for (std::size_t count = 1; count <= numbers.size(); ++count) {
      const bool ends_line = count % items_per_line == 0 || count == numbers.size();
      sink_.print("{}{}", numbers[count - 1], ends_line ? "\n" : ", ");
    }
  }

  void write_element_set(const OutputSet& set) {
    std::vector<std::int64_t> numbers;
    for (const auto& [group, elements] : set.groups) {
      for (const Index element : elements) numbers.push_back(numbers_of(group.dimension)[element]);
    }
    write_list("ELSET", set, std::move(numbers));
  }

  void write_node_set(const OutputSet& set) {
    std::vector<std::int64_t> numbers;
    const auto add_ones = [&](const auto& values) {
      for (Index node = 0; node < values.size(); ++node) {
        if (values[node] == 1) numbers.push_back(node_numbers_.of(node));
      }
    };
    if (set.field != nullptr) std::visit(add_ones, set.field->values);
    for (const auto& [group, elements] : set.groups) {
      const std::size_t size = mesh_.nodes_per_element(group.dimension);
      const std::span nodes(mesh_.elements(group.dimension).nodes);
      for (const Index element : elements) {
        for (const Index node : nodes.subspan(element * size, size))
          numbers.push_back(node_numbers_.of(node));
      }
    }
    write_list("NSET", set, std::move(numbers));
  }

  void write_surfaces() {
    if (sets_.surfaces.empty()) return;
    std::vector<bool> is_corner(mesh_.vertices.size());
    for (const Index node : mesh_.triangles.nodes) is_corner[node] = true;
    const CellFaces faces(mesh_, is_corner);
    for (const OutputSet& set : sets_.surfaces) {
      write_origins(set);
      sink_.print("*SURFACE, TYPE=ELEMENT, NAME={}\n", set.label);
      for (const auto& [group, elements] : set.groups) {
        for (const Index triangle : elements) write_face(faces, triangle, is_back(group));
      }
    }
  }

  /// Of two cells, the face belongs to the one that the triangle's normal points out of.
  void write_face(const CellFaces& faces, Index triangle, bool is_reversed) {
    const Index* nodes = &mesh_.triangles.nodes[triangle * mesh_.nodes_per_element(2)];
    const CellFaces::Sides sides = faces.with(nodes);
    if (!sides.empty()) {
      const bool leaves_first =
          turn_alike(nodes, outward_nodes(mesh_, sides[0].cell, sides[0].side).data());
      const CellFace& face = leaves_first != is_reversed ? sides.front() : sides.back();
      sink_.print("{}, S{}\n", numbers_of(3)[face.cell], face.side + 1);
    } else if (const Index shell = numbers_of(2)[triangle]; shell != 0) {
      sink_.print("{}, {}\n", shell, is_reversed ? "SNEG" : "SPOS");
    } else {
      ++loose_triangles_;
    }
  }

  [[nodiscard]] std::size_t count_ungrouped(int dimension) const {
    const std::vector<Index>& tags = mesh_.elements(dimension).tags;
    if (tags.empty()) return mesh_.element_count(dimension);
    return static_cast<std::size_t>(
        std::ranges::count_if(tags, [&](Index tag) { return mesh_.tags[tag].groups.empty(); }));
  }

  void warn_of_losses() const {
    std::vector<std::string> lost;
    const auto add_field = [&](const Field& field) {
      const std::string text = "the field " + excerpt(field.name);
      if (std::ranges::find(lost, text) == lost.end()) lost.push_back(text);
    };
    for (const Field& field : mesh_.point_fields) {
      if (!is_node_set(field)) add_field(field);
    }
    for (int dimension = 3; dimension >= 0; --dimension) {
      for (const Field& field : mesh_.elements(dimension).fields) add_field(field);
      if (const std::size_t count = dimension < 3 ? count_ungrouped(dimension) : 0; count > 0) {
        lost.push_back(counted(count, simplex_names[static_cast<std::size_t>(dimension)]) +
                       " in no group");
      }
    }
    if (loose_triangles_ > 0)
      lost.push_back(counted(loose_triangles_, "triangle") + " on no tetrahedron");
    if (std::ranges::any_of(mesh_.tags, [](const Tag& tag) { return tag.entity != 0; })) {
      lost.emplace_back("the elementary entities");
    }
    if (!lost.empty()) file_.warn("left out {}, which the format cannot hold", listed(lost));
  }

  /// The number that each element was written under, or 0.
  std::vector<Index>& numbers_of(int dimension) {
    return element_numbers_[static_cast<std::size_t>(dimension)];
  }

  const FileContext& file_;
  const MeshData& mesh_;
  Sink sink_;
  NodeNumbers node_numbers_;
  OutputSets sets_;
  std::array<std::vector<Index>, 4> element_numbers_;
  Index element_count_ = 0;
  std::size_t loose_triangles_ = 0;
};

}  // namespace
}  // namespace abaqus

std::vector<OutputFile> stage_abaqus(const FileContext& file, const MeshData& mesh,
                                     const WriteOptions&) {
  std::vector<OutputFile> outputs;
  abaqus::Writer(file, mesh, outputs.emplace_back(file.path())).write();
  return outputs;
}

}  // namespace tetrefine::io
