#include <map>
#include <sstream>

#include <fmt/format.h>

#include "common/files/output_target.hpp"
#include "common/mesh/notes.hpp"
#include "common/text/numbers.hpp"
#include "formats.hpp"
#include "listing/library.hpp"
#include "listing/output_sets.hpp"
#include "xdmf/conventions.hpp"

namespace tetrefine::io {
namespace xdmf {
namespace {

/// An HDF5 file that is built in memory, so that the library never meets a full disk.
class Store {
 public:
  explicit Store(const FileContext& file) : file_(file) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_fapl_core(access.id, std::size_t{1} << 20, false);
    // It would open a file of this name if there could be one.
    id_ = H5Fcreate("/dev/null/tetrefine", H5F_ACC_TRUNC, H5P_DEFAULT, access.id);
  }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    H5Fclose(id_);
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

  void add(const std::string& name, hid_t type, std::array<hsize_t, 2> sizes,
           const void* values) const {
    const Handle space(H5Screate_simple(sizes[1] == 0 ? 1 : 2, sizes.data(), nullptr));
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_obj_track_times(creation.id, false);
    const Handle array(
        H5Dcreate2(id_, name.c_str(), type, space.id, H5P_DEFAULT, creation.id, H5P_DEFAULT));
    check(H5Dwrite(array.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }

  void write_to(OutputFile& output) const {
    check(H5Fflush(id_, H5F_SCOPE_GLOBAL));
    std::string bytes(check(H5Fget_file_image(id_, nullptr, 0)), '\0');
    check(H5Fget_file_image(id_, bytes.data(), bytes.size()));
    output.write(bytes);
  }

 private:
  struct Handle {
    explicit Handle(hid_t made) : id(made) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { H5Idec_ref(id); }
    hid_t id;
  };

  std::size_t check(std::int64_t status) const {  // NOLINT(modernize-use-nodiscard)
    if (status < 0) fail_to_write(file_.path(), "HDF5 cannot hold the arrays in memory");
    return static_cast<std::size_t>(status);
  }

  const FileContext& file_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
  hid_t id_ = -1;
};

pugi::xml_node add_node(pugi::xml_node parent, const char* name,
                        std::initializer_list<std::pair<const char*, std::string>> attributes) {
  pugi::xml_node node = parent.append_child(name);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  return node;
}

struct Tags {
  std::vector<Member> members;
  std::vector<std::int32_t> values;

  void add(const std::vector<Member>& more, std::int32_t value) {
    members.insert(members.end(), more.begin(), more.end());
    values.resize(members.size(), value);
  }
};

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh, bool is_text)
      : file_(file), mesh_(mesh), companion_(list_xdmf_files(file, Access::write).front()) {
    if (!is_text) store_.emplace(file);
    domain_ = add_node(document_, "Xdmf",
                       {{"Version", "3.0"}, {"xmlns:xi", "http://www.w3.org/2001/XInclude"}})
                  .append_child("Domain");
  }

  std::vector<OutputFile> stage() {
    std::string notes = add_mesh();
    notes += inserted_notes(mesh_) + remark_notes(mesh_) + period_notes(mesh_, note_prefix);
    notes += add_all_tags();
    if (!notes.empty())
      add_node(domain_, "Information", {{"Name", notes_name}}).text() = notes.c_str();
    // PyVista fails on a file without a time. meshio fails on one with it, but reads only a lone
    // grid.
    if (domain_.first_child() != domain_.last_child())
      add_node(domain_.first_child(), "Time", {{"Value", "0"}});

    std::vector<OutputFile> outputs;
    std::ostringstream text;
    document_.save(text, "  ");
    outputs.emplace_back(file_.path()).write(text.view());
    if (store_) store_->write_to(outputs.emplace_back(companion_));
    return outputs;
  }

 private:
  /// The input's name for the mesh (4) or for the first tags of a dimension, or else the one that
  /// DOLFINx gives those of a Gmsh model.
  [[nodiscard]] std::string first_name(int dimension) const {
    constexpr std::array usual{"peak_tags", "ridge_tags", "facet_tags", "cell_tags", "mesh"};
    const Provenance& from = mesh_.provenance;
    const std::string given = dimension == 4                      ? from.grid_name
                              : from.tag_names[dimension].empty() ? ""
                                                                  : from.tag_names[dimension][0];
    return given.empty() ? usual.at(dimension) : given;
  }

  /// The name and the value, if the group came from later tags of the input, as `NAME:VALUE`.
  [[nodiscard]] std::optional<std::pair<std::string, std::int32_t>> later_tag(
      const Group& group) const {
    const std::size_t colon = group.name.rfind(':');
    const std::string name = group.name.substr(0, colon);
    const auto value = parse<std::int64_t>(std::string_view(group.name).substr(colon + 1));
    if (colon == name.npos || !value || name == first_name(group.dimension) ||
        std::ranges::count(mesh_.provenance.tag_names.at(group.dimension), name) == 0)
      return std::nullopt;
    return std::pair(name, static_cast<std::int32_t>(*value));
  }

  /// Returns the notes on their groups.
  std::string add_all_tags() {
    SetRules rules{
        [&](const Group& group) { return later_tag(group) ? Role::sides : Role::elements; },
        1024,
        "'\"",
        {first_name(4)},
        false};
    for (int dimension = 0; dimension <= 3; ++dimension)
      rules.reserved.push_back(first_name(dimension));
    const std::vector<OutputSet> sets = find_output_sets(file_, mesh_, rules);
    std::string notes;
    for (int dimension = 3; dimension >= 0; --dimension) {
      Tags first;
      std::map<std::string, Tags> later;
      for (const OutputSet& set : sets) {
        if (set.dimension != dimension) continue;
        if (set.role == Role::elements) {
          first.add(set.owned, set.number);
          notes += set.notes("");
          if (set.owned.size() == set.members.size()) continue;
        }
        // An element has one tag, so a group that lies under a lower one gets tags of its own.
        const auto [name, value] =
            later_tag(set.origins[0]).value_or(std::pair(set.label, set.number));
        later[name].add(set.members, value);
        if (set.role == Role::elements) notes += set.notes(fmt::format("{}:{}", name, value));
      }
      if (!first.members.empty() && (dimension < 3 || !sets[0].origins.empty()))
        add_tags(first_name(dimension), first);
      for (const auto& [name, tags] : later) add_tags(name, tags);
    }
    return notes;
  }

  /// A width of 0 makes it flat.
  template <typename Value>
  void add_array(pugi::xml_node owner, const std::vector<Value>& values, std::size_t width) {
    const std::size_t rows = values.size() / std::max<std::size_t>(width, 1);
    std::string text;
    if (store_) {
      const std::string name = fmt::format("/{}_{}", lower_case(owner.name()), array_count_++);
      const hid_t whole = sizeof(Value) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
      store_->add(name, std::is_integral_v<Value> ? whole : H5T_NATIVE_DOUBLE, {rows, width},
                  values.data());
      text = fmt::format("{}:{}", companion_.filename().string(), name);
    } else {
      // DOLFINx splits at blanks only.
      text = fmt::to_string(fmt::join(values, " "));
    }
    add_node(owner, "DataItem",
             {{"Dimensions", width == 0 ? std::to_string(rows) : fmt::format("{} {}", rows, width)},
              {"NumberType", std::is_integral_v<Value> ? "Int" : "Float"},
              {"Precision", std::to_string(sizeof(Value))},
              {"Format", store_ ? "HDF" : "XML"}})
        .text() = text.c_str();
  }

  [[nodiscard]] const ElementType& type_of(int block) const {
    return block == 0 ? element_types[0] : *written_type(element_types, mesh_, block);
  }

  void add_topology(pugi::xml_node grid, std::span<const Member> members) {
    const ElementType& first = type_of(members.front().block);
    const bool is_mixed =
        std::ranges::any_of(members, [&](Member m) { return &type_of(m.block) != &first; });
    std::vector<std::int64_t> values;
    for (const Member& member : members) {
      const ElementType& type = type_of(member.block);
      if (is_mixed) values.push_back(type.code);
      if (is_mixed && is_counted(type)) values.push_back(std::int64_t(type.node_count));
      std::ranges::copy(element_nodes(mesh_, member.block, member.element).first(type.node_count),
                        std::back_inserter(values));
    }
    pugi::xml_node topology =
        add_node(grid, "Topology",
                 {{"TopologyType", std::string(is_mixed ? "Mixed" : first.name)},
                  {"NumberOfElements", std::to_string(members.size())}});
    if (!is_mixed) topology.append_attribute("NodesPerElement") = first.node_count;
    add_array(topology, values, is_mixed ? 0 : first.node_count);
  }

  void add_field(pugi::xml_node grid, const Field& field, const char* center) {
    const auto& own = std::get<Field::Reals>(field.values);
    Field::Reals tensors(field.width == 6 ? own.size() : 0);
    for (std::size_t i = 0; i < tensors.size(); ++i)
      tensors[i] = own[i - i % 6 + tensor_places.at(i % 6)];
    const char* type = field.width == 1   ? "Scalar"
                       : field.width == 3 ? "Vector"
                       : field.width == 6 ? "Tensor6"
                       : field.width == 9 ? "Tensor"
                                          : "Matrix";
    add_array(
        add_node(grid, "Attribute",
                 {{"Name", printable(field.name)}, {"AttributeType", type}, {"Center", center}}),
        tensors.empty() ? own : tensors, field.width);
  }

  /// Returns the notes on its fields.
  std::string add_mesh() {
    std::vector<Member> cells;
    for (const int block : blocks_in(mesh_, {3})) {
      for (Index i = 0, count = count_of(mesh_, block); i < count; ++i) cells.push_back({block, i});
    }
    const pugi::xml_node grid =
        add_node(domain_, "Grid", {{"Name", first_name(4)}, {"GridType", "Uniform"}});
    add_topology(grid, cells);
    std::vector<double> coordinates;
    for (const auto [x, y, z] : mesh_.vertices) coordinates.insert(coordinates.end(), {x, y, z});
    add_array(add_node(grid, "Geometry", {{"GeometryType", "XYZ"}}), coordinates, 3);
    const OutputFields fields = find_output_fields(file_, mesh_, cells, false);
    for (const Field& field : fields.of_nodes) add_field(grid, field, "Node");
    for (const Field& field : fields.of_cells) add_field(grid, field, "Cell");
    return fields.notes;
  }

  void add_tags(const std::string& name, const Tags& tags) {
    const pugi::xml_node grid =
        add_node(domain_, "Grid", {{"Name", name}, {"GridType", "Uniform"}});
    add_node(grid, "xi:include", {{"xpointer", "xpointer(/Xdmf/Domain/Grid[1]/Geometry)"}});
    add_topology(grid, tags.members);
    add_array(add_node(grid, "Attribute",
                       {{"Name", name}, {"AttributeType", "Scalar"}, {"Center", "Cell"}}),
              tags.values, 1);
  }

  const FileContext& file_;
  const MeshData& mesh_;
  std::filesystem::path companion_;
  std::optional<Store> store_;
  pugi::xml_document document_;
  pugi::xml_node domain_;
  int array_count_ = 0;
};

}  // namespace
}  // namespace xdmf

std::vector<OutputFile> stage_xdmf(const FileContext& file, const MeshData& mesh,
                                   const WriteOptions& options) {
  require_cells(file, mesh);
  check_written_types(file, xdmf::element_types, mesh);
  if (!options.ascii && file.path().filename().string().find(':') != std::string::npos)
    file.fail("the format cannot name an HDF5 file with a colon; write to another name");
  const auto lock = lock_libraries();
  return xdmf::Writer(file, mesh, options.ascii).stage();
}

}  // namespace tetrefine::io
