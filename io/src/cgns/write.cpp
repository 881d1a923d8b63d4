#include <map>

#include "cgns/conventions.hpp"
#include "common/files/output_target.hpp"
#include "common/mesh/notes.hpp"
#include "formats.hpp"
#include "listing/library.hpp"
#include "listing/output_sets.hpp"
#include "listing/zones.hpp"

namespace tetrefine::io {
namespace cgns {
namespace {

Role role_of(const Group& group) {
  return group.dimension == 0 || marks_nodes(group.name) ? Role::nodes : Role::elements;
}

/// The value of the enumeration that the library calls so, or else 0.
template <typename Type>
Type value_named(std::string_view name, const char* (*name_of)(Type), int count) {
  while (--count > 0 && name_of(static_cast<Type>(count)) != name) continue;
  return static_cast<Type>(count);
}

CGNS_ENUMT(ElementType_t) type_of(const MeshData& mesh, int block) {
  const std::string_view stem = type_stems.at(static_cast<std::size_t>(shape_of(mesh, block)));
  return value_named(fmt::format("{}{}", stem, width_of(mesh, block)), cg_ElementTypeName,
                     NofValidElementTypes);
}

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh) : file_(file), whole_(mesh) {
    for (const Group& group : mesh.groups) {
      if (!group.name.starts_with(condition_prefix)) continue;
      std::string_view rest = std::string_view(group.name).substr(condition_prefix.size());
      Condition& condition = conditions_[std::string(take_until(rest, '/'))];
      condition.type = value_named(take_until(rest, '/'), cg_BCTypeName, NofValidBCTypes);
      condition.family = cut_to(allowed_name(rest, "/"), max_name_size);
    }
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() {
    if (id_ != 0) cg_close(id_);
  }

  /// As ADF, which every build of the library reads. Its HDF5 would hold the time in every array.
  std::vector<OutputFile> stage() {
    const ScratchFile scratch(file_, [&](const char* path) {
      check(cg_set_file_type(CG_FILE_ADF));
      const int status = cg_open(path, CG_MODE_WRITE, &id_);
      cg_set_file_type(CG_FILE_NONE);
      check(status);
    });
    check(cg_base_write(id_, "Base", 3, 3, &base_));
    for (const auto& [name, condition] : conditions_) write_family(condition);
    notes_ = period_notes(whole_, note_prefix);
    for_each_zone(file_, whole_, [&](const MeshData& mesh, const std::string& name) {
      write_zone(mesh, take_name(name.empty() ? "Zone" : allowed_name(name, "/"), "", max_name_size,
                                 taken_));
    });
    check(cg_goto(id_, base_, "end"));
    if (!notes_.empty()) check(cg_descriptor_write(notes_name, notes_.c_str()));
    make_version_3();
    check(cg_close(std::exchange(id_, 0)));
    // The header's dates of creation and change, so that the same mesh gives the same bytes.
    for (const std::size_t offset : {36, 68}) scratch.overwrite(offset, "Thu Jan  1 00:00:00 1970");
    return scratch.stage();
  }

 private:
  struct Condition {
    CGNS_ENUMT(BCType_t) type = CGNS_ENUMV(BCTypeUserDefined);
    std::string family;
  };

  void check(int status) const {
    if (status != CG_OK) fail_to_write(file_.path(), cg_get_error());
  }

  /// Version 3 of the library, which Gmsh and many solvers have, refuses files of version 4.
  /// They differ only in the offsets of mixed sections.
  void make_version_3() const {
    const auto check_node = [&](int status) {
      std::array<char, CGIO_MAX_ERROR_LENGTH + 1> cause{};
      if (status == CGIO_ERR_NONE) return;
      cgio_error_message(cause.data());
      fail_to_write(file_.path(), cause.data());
    };
    int store = 0;
    double root = 0, parent = 0, node = 0;
    check(cg_get_cgio(id_, &store));
    check(cg_root_id(id_, &root));
    for (const std::string& section : mixed_sections_) {
      check_node(cgio_get_node_id(store, root, section.c_str(), &parent));
      check_node(cgio_get_node_id(store, parent, "ElementStartOffset", &node));
      check_node(cgio_delete_node(store, parent, node));
    }
    const float version = 3.3F;
    check_node(cgio_get_node_id(store, root, "CGNSLibraryVersion", &node));
    check_node(cgio_write_all_data(store, node, &version));
  }

  void write_family(const Condition& condition) {
    if (condition.family.empty() || !taken_.insert(condition.family).second) return;
    int family = 0, index = 0;
    check(cg_family_write(id_, base_, condition.family.c_str(), &family));
    if (condition.type == CGNS_ENUMV(BCTypeNull)) return;
    check(cg_fambc_write(id_, base_, family, "FamBC", condition.type, &index));
    family_types_[condition.family] = condition.type;
  }

  void write_section(const MeshData& mesh, const OutputSet& set, cgsize_t first) {
    const bool is_mixed = set.owned.front().block != set.owned.back().block;
    std::vector<std::int64_t> values, offsets{0};
    CGNS_ENUMT(ElementType_t) type{};
    for (int block = -1; const Member& member : set.owned) {
      if (std::exchange(block, member.block) != member.block) type = type_of(mesh, block);
      if (is_mixed) values.push_back(type);
      append_nodes(values, mesh, member, 1, order_of(shape_of(mesh, block)));
      if (is_mixed) offsets.push_back(std::ssize(values));
    }
    if (is_mixed) mixed_sections_.push_back(fmt::format("Base/{}/{}", zone_name_, set.label));
    const cgsize_t last = first + std::ssize(set.owned) - 1;
    int index = 0;
    check(is_mixed
              ? cg_poly_section_write(id_, base_, zone_, set.label.c_str(), CGNS_ENUMV(MIXED),
                                      first, last, 0, as_sizes(values), as_sizes(offsets), &index)
              : cg_section_write(id_, base_, zone_, set.label.c_str(), type, first, last, 0,
                                 as_sizes(values), &index));
  }

  void write_condition(const OutputSet& set, std::vector<std::int64_t> members) {
    // One of no known type gets a family of its name. ParaView would skip it otherwise.
    const auto [entry, is_new] = conditions_.try_emplace(set.label);
    Condition& condition = entry->second;
    if (is_new && !taken_.contains(set.label)) condition.family = set.label;
    write_family(condition);
    const bool is_whole_section = !set.owned.empty() && set.owned.size() == set.members.size();
    if (condition.type == CGNS_ENUMV(BCTypeNull) && condition.family.empty() && is_whole_section)
      return;
    const auto family = family_types_.find(condition.family);
    const bool is_inherited = !condition.family.empty() &&
                              (family == family_types_.end() || family->second == condition.type);
    std::ranges::sort(members);
    const bool is_range = members.back() - members.front() + 1 == std::ssize(members);
    if (is_range) members = {members.front(), members.back()};
    int index = 0;
    check(cg_boco_write(id_, base_, zone_, set.label.c_str(),
                        is_inherited ? CGNS_ENUMV(FamilySpecified) : condition.type,
                        is_range ? CGNS_ENUMV(PointRange) : CGNS_ENUMV(PointList),
                        std::ssize(members), as_sizes(members), &index));
    if (set.role == Role::elements) {
      check(cg_boco_gridlocation_write(
          id_, base_, zone_, index,
          set.dimension == 2 ? CGNS_ENUMV(FaceCenter) : CGNS_ENUMV(EdgeCenter)));
    }
    if (condition.family.empty()) return;
    check(cg_goto(id_, base_, "Zone_t", zone_, "ZoneBC_t", 1, "BC_t", index, "end"));
    check(cg_famname_write(condition.family.c_str()));
  }

  /// An element is in the section of its lowest group, and a face in the conditions of all.
  void write_sets(const MeshData& mesh, const std::vector<OutputSet>& sets) {
    std::vector<std::vector<std::int64_t>> numbers(block_count(mesh));
    for (int block = 0; block < block_count(mesh); ++block)
      numbers[block].resize(count_of(mesh, block));
    std::int64_t next = 1;
    for (const OutputSet& set : sets) {
      if (!set.owned.empty()) write_section(mesh, set, next);
      for (const Member& member : set.owned) numbers[member.block][member.element] = next++;
    }
    DistinctNames overlaps;
    for (const OutputSet& set : sets) {
      notes_ += set.notes(set.label);
      const bool overlaps_others = set.owned.size() < set.members.size();
      std::vector<std::int64_t> members;
      for (const Index node : set.nodes) members.push_back(node + 1);
      if (set.dimension == 3 && overlaps_others) overlaps.add(excerpt(set.label));
      if ((set.dimension == 2 && !set.origins.empty()) ||
          (set.dimension == 1 && (overlaps_others || conditions_.contains(set.label)))) {
        for (const Member& m : set.members) members.push_back(numbers[m.block][m.element]);
      }
      if (!members.empty()) write_condition(set, std::move(members));
    }
    if (!overlaps.empty())
      file_.warn("left out the cells of {} that are in a lower group too", overlaps.list());
  }

  void write_solution(const char* name, CGNS_ENUMT(GridLocation_t) location,
                      const std::vector<Field>& fields) const {
    if (fields.empty()) return;
    int solution = 0, index = 0;
    check(cg_sol_write(id_, base_, zone_, name, location, &solution));
    const std::vector<std::string> names = column_names(fields, columns);
    for (auto next = names.begin(); const Field& field : fields) {
      for (int component = 0; component < field.width; ++component) {
        check(cg_field_write(id_, base_, zone_, solution, CGNS_ENUMV(RealDouble), (next++)->c_str(),
                             column_of(field, component).data(), &index));
      }
    }
  }

  void write_zone(const MeshData& mesh, const std::string& name) {
    zone_name_ = name;
    const std::vector<OutputSet> sets = find_output_sets(
        file_, mesh,
        {role_of,
         max_name_size,
         "/",
         {".", "ZoneType", "GridCoordinates", "ZoneBC", "NodeFields", "CellFields"}});
    std::vector<Member> cells;
    for (const OutputSet& set : sets) {
      if (set.dimension == 3) cells.insert(cells.end(), set.owned.begin(), set.owned.end());
    }
    const std::array<cgsize_t, 3> sizes{std::ssize(mesh.vertices), std::ssize(cells), 0};
    check(cg_zone_write(id_, base_, name.c_str(), sizes.data(), CGNS_ENUMV(Unstructured), &zone_));
    const auto axes = coordinates_of(mesh);
    for (int i = 0, index = 0; const char* axis : {"CoordinateX", "CoordinateY", "CoordinateZ"})
      check(cg_coord_write(id_, base_, zone_, CGNS_ENUMV(RealDouble), axis, axes.at(i++).data(),
                           &index));
    write_sets(mesh, sets);
    const OutputFields fields = find_output_fields(file_, mesh, cells, true);
    write_solution("NodeFields", CGNS_ENUMV(Vertex), fields.of_nodes);
    write_solution("CellFields", CGNS_ENUMV(CellCenter), fields.of_cells);
    notes_ += (earlier_ == 0 ? fields.notes : "") + inserted_notes(mesh, earlier_);
    earlier_ += mesh.vertices.size();
  }

  const FileContext& file_;
  const MeshData& whole_;
  std::map<std::string, Condition> conditions_;
  std::map<std::string, CGNS_ENUMT(BCType_t)> family_types_;
  /// The names of the base's children.
  std::set<std::string> taken_{notes_name};
  std::vector<std::string> mixed_sections_;
  std::string zone_name_, notes_;
  /// The vertices of the zones so far.
  std::size_t earlier_ = 0;
  int id_ = 0, base_ = 0, zone_ = 0;
};

}  // namespace
}  // namespace cgns

std::vector<OutputFile> stage_cgns(const FileContext& file, const MeshData& mesh,
                                   const WriteOptions& /*options*/) {
  require_cells(file, mesh);
  const auto lock = lock_libraries();
  return cgns::Writer(file, mesh).stage();
}

}  // namespace tetrefine::io
