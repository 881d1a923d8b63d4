#include <cmath>
#include <map>
#include <set>

#include "common/mesh/notes.hpp"
#include "common/records/scanner.hpp"
#include "formats.hpp"
#include "listing/library.hpp"
#include "xdmf/conventions.hpp"

namespace tetrefine::io {
namespace xdmf {
namespace {

using Node = pugi::xml_node;

/// A cell attribute of the mesh's own grid under such a name gives the regions.
constexpr std::array<std::string_view, 6> region_names{"region",        "cell_tags", "name_to_read",
                                                       "gmsh:physical", "medit:ref", "MaterialIDs"};

void parse_document(const FileContext& file, pugi::xml_document& document) {
  const std::string text = file.read_all();
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (!result) file.fail_at(fmt::format("byte {}", result.offset), result.description());
  if (!document.child("Xdmf").child("Domain")) file.fail("is not an XDMF file");
}

std::string word_of(Node node, const char* attribute) {
  return lower_case(node.attribute(attribute).value());
}

/// The file and the data set that an item in HDF5 names.
std::pair<std::filesystem::path, std::string> place_of(const FileContext& file, Node item) {
  const std::string_view text = trimmed(item.child_value());
  const std::size_t colon = text.rfind(':', text.rfind(":/"));
  if (colon == text.npos) file.fail("{} names no array in an HDF5 file", excerpt(text));
  return {file.path().parent_path() / text.substr(0, colon), std::string(text.substr(colon + 1))};
}

/// The child of that name, which the grid may include from elsewhere in the file.
Node part_of(Node grid, const char* name) {
  if (const Node own = grid.child(name)) return own;
  for (const Node include : grid.children()) {
    // Writers differ in the prefix that they give XInclude's namespace.
    const std::string path = include.attribute("xpointer").value();
    if (!path.starts_with("xpointer(")) continue;
    for (const pugi::xpath_node& found : grid.select_nodes(path.substr(8).c_str())) {
      if (found.node().name() == std::string_view(name)) return found.node();
    }
  }
  return {};
}

template <typename Value>
void reorder_tensors(std::vector<Value>& values) {
  const std::vector<Value> stored = values;
  for (std::size_t i = 0; i < stored.size(); ++i)
    values[i - i % 6 + tensor_places.at(i % 6)] = stored[i];
}

class Reader {
 public:
  Reader(const FileContext& file, Allowance& allowance) : file_(file), allowance_(allowance) {
    parse_document(file, document_);
  }

  Listing read() && {
    const Node domain = document_.child("Xdmf").child("Domain");
    listing_.notes =
        domain.find_child_by_attribute("Information", "Name", notes_name).child_value();
    is_ours_ = !listing_.notes.empty();
    for (const Node grid : domain.children("Grid")) find_grids(grid);
    const auto has_solids = [&](Node grid) {
      const ElementType* type = type_of(part_of(grid, "Topology"));
      return type == nullptr || facts_of(type->shape).dimension == 3;
    };
    if (grids_.empty()) file_.fail("the file holds no grid");
    auto mesh = std::ranges::find_if(grids_, has_solids);
    if (mesh == grids_.end()) mesh = grids_.begin();
    read_mesh(*mesh);
    note_name("grid", name_of(*mesh));
    grids_.erase(mesh);
    for (const Node grid : grids_) read_other(grid);
    file_.leave_out_sections(lost_);
    return std::move(listing_);
  }

 private:
  static bool is_step(Node grid) { return word_of(grid.parent(), "CollectionType") == "temporal"; }

  static std::string name_of(Node node) { return printable(node.attribute("Name").value()); }

  void note_name(std::string_view word, std::string_view name) {
    listing_.notes += fmt::format("\n{}{} {}", note_prefix, word, name);
  }

  /// Of a series in time, only the last.
  void find_grids(Node grid) {
    const std::vector<Node> parts(grid.children("Grid").begin(), grid.children("Grid").end());
    if (parts.empty()) {
      grids_.push_back(grid);
      return;
    }
    if (parts.size() > 1 && !is_step(parts[0]))
      file_.fail("the mesh is a collection of {} pieces; join them first", parts.size());
    if (parts.size() > 1) lost_.add(fmt::format("all but the last of {} time steps", parts.size()));
    find_grids(parts.back());
  }

  [[nodiscard]] Node item_of(Node owner) const {
    Node item = owner.child("DataItem");
    const std::string reference = item.attribute("Reference").value();
    if (!reference.empty())
      item = owner.select_node(reference == "XML" ? item.child_value() : reference.c_str()).node();
    const std::string type = word_of(item, "ItemType"), format = word_of(item, "Format");
    if (!item || !(type.empty() || type == "uniform") || format == "binary")
      file_.fail("a grid's {} is not one plain array, in HDF5 or in the XML",
                 owner ? owner.name() : "geometry or topology");
    return item;
  }

  template <typename Value>
  std::vector<Value> read_stored(Node item) {
    const auto [path, name] = place_of(file_, item);
    const FileContext source = file_.other(path);
    // They close with the process.
    const hid_t store = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    if (store < 0) source.fail("is not an HDF5 file, is damaged, or is being written");
    const hid_t array = H5Dopen2(store, name.c_str(), H5P_DEFAULT);
    if (array < 0) source.fail("has no array {}, or is damaged", excerpt(name));
    auto values =
        allowed_array<Value>(allowance_, H5Sget_simple_extent_npoints(H5Dget_space(array)));
    const hid_t stored = H5Dget_type(array);
    // DOLFIN leaves the types out of the XML.
    is_whole_ = H5Tget_class(stored) == H5T_INTEGER;
    is_single_ = H5Tget_size(stored) == sizeof(float);
    // The library would clip unsigned values to the signed range, and not say so.
    const bool is_unsigned =
        std::is_integral_v<Value> && is_whole_ && H5Tget_sign(stored) == H5T_SGN_NONE;
    const hid_t type = is_unsigned                 ? H5T_NATIVE_UINT64
                       : std::is_integral_v<Value> ? H5T_NATIVE_INT64
                                                   : H5T_NATIVE_DOUBLE;
    if (!values.empty() && H5Dread(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
      source.fail("the array {} is damaged, or compressed in an unknown way", excerpt(name));
    if (is_unsigned && std::ranges::any_of(values, [](Value value) { return value < 0; }))
      source.fail("the array {} has a value that is no signed integer of 64 bits", excerpt(name));
    return values;
  }

  template <typename Value>
  std::vector<Value> read_array(Node owner) {
    const Node item = item_of(owner);
    std::vector<Value> values;
    if (word_of(item, "Format") == "hdf") {
      values = read_stored<Value>(item);
    } else {
      for (Scanner text(file_, trimmed(item.child_value())); text.bytes_left() > 0;) {
        const std::string_view word = text.word();
        const std::optional<Value> value = parse<Value>(word);
        if (!value) {
          file_.fail("a grid's {} holds {}, which is no {}", owner.name(), excerpt(word),
                     std::is_integral_v<Value> ? "signed integer of 64 bits" : "number");
        }
        values.push_back(*value);
      }
      is_whole_ = (word_of(item, "NumberType") + word_of(item, "DataType")).ends_with("int");
      is_single_ = word_of(item, "Precision") == "4";
    }
    double size = 1;
    for (Scanner text(file_, trimmed(item.attribute("Dimensions").value())); text.bytes_left() > 0;)
      size *= parse<double>(text.word()).value_or(0);
    if (size != static_cast<double>(values.size()))
      file_.fail("a grid's {} has {} values, not {}", owner.name(), values.size(), size);
    return values;
  }

  /// Null if it is mixed.
  [[nodiscard]] const ElementType* type_of(Node topology) const {
    const std::string name = word_of(topology, "TopologyType") + word_of(topology, "Type");
    if (name == "mixed") return nullptr;
    for (const ElementType& type : element_types) {
      // Such as Tet_10.
      const std::string full = lower_case(type.name);
      const std::size_t mark = full.find('_');
      if (name == full || (mark != full.npos && name == full.substr(0, 3) + full.substr(mark)))
        return &type;
    }
    file_.fail("the topology {} is not one of elements of first or second order", excerpt(name));
  }

  /// Adds those for which `is_wanted(i)`, and returns how many there are in all.
  std::size_t read_elements(Node topology, const auto& is_wanted) {
    const std::vector<std::int64_t> values = read_array<std::int64_t>(topology);
    const ElementType* fixed = type_of(topology);
    const std::int64_t first = std::max(topology.attribute("BaseOffset").as_int(), 0);
    std::span<const std::int64_t> rest = values;
    const auto take = [&](std::size_t size) {
      if (size > rest.size()) file_.fail("a topology ends within an element");
      return std::exchange(rest, rest.subspan(size)).first(size);
    };
    std::size_t count = 0;
    for (; !rest.empty(); ++count) {
      const ElementType* type = fixed;
      if (type == nullptr) {
        const std::int64_t code = take(1)[0];
        type = std::ranges::find(element_types, code, &ElementType::code);
        if (type == element_types.end() ||
            (is_counted(*type) && std::cmp_not_equal(take(1)[0], type->node_count)))
          file_.fail("a mixed topology has the type {}, which is not read", code);
      }
      const std::span<const std::int64_t> nodes = take(type->node_count);
      if (is_wanted(count)) listing_.add(file_, type->shape, nodes, first);
    }
    return count;
  }

  /// The values are those of the elements from `start` on. 0 stands for no group.
  /// Only the first tags of a dimension can keep their values as numbers.
  void add_groups(const std::string& tags_name, std::size_t start, std::span<const double> values) {
    std::map<std::int32_t, std::vector<std::int64_t>> groups;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!(std::abs(values[i]) < 0x1p31))
        file_.fail("the tag {} does not fit in 32 bits", values[i]);
      if (values[i] != 0)
        groups[static_cast<std::int32_t>(values[i])].push_back(std::int64_t(start + i));
    }
    if (groups.empty()) return;
    const Listing::Element sample = listing_.elements[start];
    const int dimension = sample.width == 1 ? 0 : facts_of(sample.shape).dimension;
    const bool is_first = tagged_.insert(dimension).second;
    note_name(fmt::format("tags_{}", dimension), tags_name);
    for (auto& [number, members] : groups) {
      const std::string name = is_first ? "" : fmt::format("{}:{}", tags_name, number);
      listing_.sets.push_back({.number = number, .name = name, .members = std::move(members)});
    }
  }

  void read_attributes(Node grid) {
    for (const Node attribute : grid.children("Attribute")) {
      Field field{name_of(attribute)};
      const std::string center = word_of(attribute, "Center");
      const bool on_cells = center == "cell";
      const std::size_t rows = on_cells ? cell_count_ : listing_.vertices.size();
      Field::Reals values;
      if (on_cells || center == "node" || center.empty()) values = read_array<double>(attribute);
      if (values.empty() || rows == 0 || values.size() % rows != 0 ||
          values.size() / rows > max_field_width) {
        lost_.add("the attribute " + excerpt(field.name));
        continue;
      }
      field.width = static_cast<int>(values.size() / rows);
      if (on_cells && is_whole_ && field.width == 1 && !tagged_.contains(3) &&
          std::ranges::count(region_names, field.name) > 0) {
        add_groups("", 0, values);
        continue;
      }
      if (is_whole_) {
        listing_.notes += '\n' + field_notes(prefix_for(on_cells ? "cell" : "node"),
                                             field.with_values(Field::Integers()));
      }
      if (is_whole_ && std::ranges::any_of(values, may_be_rounded)) {
        field.values = read_array<std::int64_t>(attribute);
      } else {
        field.values = std::move(values);
      }
      if (field.width == 6 && word_of(attribute, "AttributeType") == "tensor6")
        std::visit([](auto& tensors) { reorder_tensors(tensors); }, field.values);
      // The time of our own mesh only pleases PyVista. The notes have those of its fields.
      if (!is_ours_ || is_step(grid))
        field.time = parse<double>(grid.child("Time").attribute("Value").value());
      (on_cells ? listing_.element_fields : listing_.point_fields).push_back(std::move(field));
    }
  }

  void read_mesh(Node grid) {
    geometry_ = part_of(grid, "Geometry");
    topology_ = part_of(grid, "Topology");
    const std::string form = word_of(geometry_, "GeometryType") + word_of(geometry_, "Type");
    if (!form.empty() && form != "xyz")
      file_.fail("the geometry is {}, not XYZ", excerpt(upper_case(form)));
    const std::vector<double> values = read_array<double>(geometry_);
    if (is_single_) listing_.coordinate_epsilon = 0x1p-23;
    for (std::size_t i = 2; i < values.size(); i += 3)
      listing_.vertices.push_back({values[i - 2], values[i - 1], values[i]});
    cell_count_ = read_elements(topology_, [](std::size_t) { return true; });
    read_attributes(grid);
  }

  bool is_same(Node a, Node b) { return a == b || read_array<double>(a) == read_array<double>(b); }

  /// DOLFINx writes functions as series on the mesh, and tags as grids of their own elements.
  void read_other(Node grid) {
    const Node topology = part_of(grid, "Topology"), attribute = grid.child("Attribute");
    if (!is_same(part_of(grid, "Geometry"), geometry_)) {
      lost_.add("the grid " + excerpt(grid.attribute("Name").value()));
      return;
    }
    std::vector<double> tags;
    if (!is_step(grid) && word_of(attribute, "Center") == "cell")
      tags = read_array<double>(attribute);
    const auto is_whole = [](double value) { return value == std::trunc(value); };
    if (tags.empty() || !std::ranges::all_of(tags, is_whole)) {
      if (is_same(topology, topology_)) return read_attributes(grid);
      lost_.add("the grid " + excerpt(grid.attribute("Name").value()));
      return;
    }
    if (attribute.next_sibling("Attribute")) lost_.add("all but the first attribute of tags");
    // Old DOLFIN lists every face, and tags most with 0.
    const bool lists_all = tags.size() > 2 * cell_count_ && !is_ours_;
    const std::size_t start = listing_.elements.size();
    const auto is_wanted = [&](std::size_t i) {
      return !lists_all || (i < tags.size() && tags[i] != 0);
    };
    if (read_elements(topology, is_wanted) != tags.size())
      file_.fail("the grid {} has not one tag for each element",
                 excerpt(grid.attribute("Name").value()));
    if (lists_all) std::erase(tags, 0);
    add_groups(name_of(*grid.attribute("Name").value() != 0 ? grid : attribute), start, tags);
  }

  const FileContext& file_;
  Allowance& allowance_;
  pugi::xml_document document_;
  std::vector<Node> grids_;
  Node geometry_, topology_;
  Listing listing_;
  std::size_t cell_count_ = 0;
  /// The dimensions that have tags.
  std::set<int> tagged_;
  /// Of the array that was read last.
  bool is_whole_ = false, is_single_ = false;
  bool is_ours_ = false;
  DistinctNames lost_;
};

Listing list(const FileContext& file, Allowance& allowance) {
  try {
    return Reader(file, allowance).read();
  } catch (const pugi::xpath_exception& error) {
    file.fail("a reference is faulty: {}", error.what());
  }
}

}  // namespace
}  // namespace xdmf

Paths list_xdmf_files(const FileContext& file, Access access) {
  if (access == Access::write) return {std::filesystem::path(file.path()).replace_extension(".h5")};
  if (!file.can_be_read_twice()) return {};
  pugi::xml_document document;
  xdmf::parse_document(file, document);
  std::set<std::filesystem::path> paths;
  for (const pugi::xpath_node& item : document.select_nodes("//DataItem")) {
    if (xdmf::word_of(item.node(), "Format") == "hdf")
      paths.insert(xdmf::place_of(file, item.node()).first);
  }
  return {paths.begin(), paths.end()};
}

MeshData read_xdmf(const FileContext& file, const ReadOptions& options) {
  Listing listing = list_apart(file, list_xdmf_files(file, Access::read), xdmf::list);
  Notes notes;
  notes.add(listing.notes);
  MeshData mesh = to_mesh(file, std::move(listing), options, {.repeats_cells = true});
  for (const std::string_view name : notes.after("grid")) mesh.provenance.grid_name = name;
  for (int dimension = 0; std::vector<std::string> & names : mesh.provenance.tag_names) {
    for (const std::string_view name : notes.after(fmt::format("tags_{}", dimension++)))
      names.emplace_back(name);
  }
  return mesh;
}

}  // namespace tetrefine::io
