// The nodes are those of the CGNS file mapping, in version 3.3. Version 3 of the library, which
// Gmsh and many solvers have, refuses files of version 4.

#include <map>

#include "cgns/adf.hpp"
#include "cgns/conventions.hpp"
#include "common/mesh/notes.hpp"
#include "formats.hpp"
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

using Indices = std::vector<std::int64_t>;

AdfNode location_node(std::string place) {
  return {"GridLocation", "GridLocation_t", std::move(place)};
}

AdfNode section_of(const MeshData& mesh, const OutputSet& set, std::int64_t first) {
  const bool is_mixed = set.owned.front().block != set.owned.back().block;
  Indices values;
  CGNS_ENUMT(ElementType_t) type{};
  for (int block = -1; const Member& member : set.owned) {
    if (std::exchange(block, member.block) != member.block) type = type_of(mesh, block);
    if (is_mixed) values.push_back(type);
    append_nodes(values, mesh, member, 1, order_of(shape_of(mesh, block)));
  }
  if (is_mixed) type = CGNS_ENUMV(MIXED);
  AdfNode section{set.label, "Elements_t", std::vector{static_cast<std::int32_t>(type), 0}};
  section.add({"ElementRange", "IndexRange_t", Indices{first, first + std::ssize(set.owned) - 1}});
  section.add({"ElementConnectivity", "DataArray_t", std::move(values)});
  return section;
}

void add_solution(AdfNode& zone, bool on_cells, const std::vector<Field>& fields) {
  if (fields.empty()) return;
  AdfNode& solution = zone.add({on_cells ? "CellFields" : "NodeFields", "FlowSolution_t"});
  if (on_cells) solution.add(location_node("CellCenter"));
  const std::vector<std::string> names = column_names(fields, columns);
  for (auto next = names.begin(); const Field& field : fields) {
    for (int component = 0; component < field.width; ++component)
      solution.add({*next++, "DataArray_t", column_of(field, component)});
  }
}

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh) : file_(file), whole_(mesh) {
    for (const Group& group : mesh.groups) {
      if (!group.name.starts_with(condition_prefix)) continue;
      std::string_view rest = std::string_view(group.name).substr(condition_prefix.size());
      Condition& condition = conditions_[std::string(take_until(rest, '/'))];
      condition.type = value_named(take_until(rest, '/'), cg_BCTypeName, NofValidBCTypes);
      condition.family = trimmed(cut_to(allowed_name(rest, barred), max_name_size));
    }
  }

  std::vector<OutputFile> stage() && {
    for (const auto& [name, condition] : conditions_) add_family(condition);
    notes_ = period_notes(whole_, note_prefix);
    for_each_zone(file_, whole_, [&](const MeshData& mesh, const std::string& name) {
      add_zone(mesh, take_name(name.empty() ? "Zone" : allowed_name(name, barred), "",
                               max_name_size, taken_));
    });
    if (!notes_.empty()) base_.add({notes_name, "Descriptor_t", std::move(notes_)});
    std::vector<AdfNode> nodes{{"CGNSLibraryVersion", "CGNSLibraryVersion_t", std::vector{3.3F}}};
    nodes.push_back(std::move(base_));
    std::vector<OutputFile> outputs;
    write_adf(outputs.emplace_back(file_.path()), std::move(nodes));
    return outputs;
  }

 private:
  struct Condition {
    CGNS_ENUMT(BCType_t) type = CGNS_ENUMV(BCTypeUserDefined);
    std::string family;
  };

  void add_family(const Condition& condition) {
    if (condition.family.empty() || !taken_.try_emplace(condition.family).second) return;
    AdfNode& family = base_.add({condition.family, "Family_t"});
    if (condition.type == CGNS_ENUMV(BCTypeNull)) return;
    family.add({"FamBC", "FamilyBC_t", cg_BCTypeName(condition.type)});
    family_types_[condition.family] = condition.type;
  }

  void add_condition(AdfNode& parent, const OutputSet& set, Indices members) {
    // One of no known type gets a family of its name. ParaView would skip it otherwise.
    const auto [entry, is_new] = conditions_.try_emplace(set.label);
    Condition& condition = entry->second;
    if (is_new && !taken_.contains(set.label)) condition.family = set.label;
    add_family(condition);
    const bool is_whole_section = !set.owned.empty() && set.owned.size() == set.members.size();
    if (condition.type == CGNS_ENUMV(BCTypeNull) && condition.family.empty() && is_whole_section)
      return;
    const auto family = family_types_.find(condition.family);
    const bool is_inherited = !condition.family.empty() &&
                              (family == family_types_.end() || family->second == condition.type);
    std::ranges::sort(members);
    const bool is_range = members.back() - members.front() + 1 == std::ssize(members);
    if (is_range) members = {members.front(), members.back()};
    AdfNode& node =
        parent.add({set.label, "BC_t",
                    cg_BCTypeName(is_inherited ? CGNS_ENUMV(FamilySpecified) : condition.type)});
    node.add({is_range ? "PointRange" : "PointList", is_range ? "IndexRange_t" : "IndexArray_t",
              std::move(members), true});
    if (set.role == Role::elements)
      node.add(location_node(set.dimension == 2 ? "FaceCenter" : "EdgeCenter"));
    if (!condition.family.empty()) node.add({"FamilyName", "FamilyName_t", condition.family});
  }

  /// An element is in the section of its lowest group, and a face in the conditions of all.
  void add_sets(AdfNode& zone, const MeshData& mesh, const std::vector<OutputSet>& sets) {
    std::vector<Indices> numbers(block_count(mesh));
    for (int block = 0; block < block_count(mesh); ++block)
      numbers[block].resize(count_of(mesh, block));
    std::int64_t next = 1;
    for (const OutputSet& set : sets) {
      if (!set.owned.empty()) zone.add(section_of(mesh, set, next));
      for (const Member& member : set.owned) numbers[member.block][member.element] = next++;
    }
    AdfNode conditions{"ZoneBC", "ZoneBC_t"};
    DistinctNames overlaps;
    for (const OutputSet& set : sets) {
      notes_ += set.notes(set.label);
      const bool overlaps_others = set.owned.size() < set.members.size();
      Indices members;
      for (const Index node : set.nodes) members.push_back(node + 1);
      if (set.dimension == 3 && overlaps_others) overlaps.add(excerpt(set.label));
      if ((set.dimension == 2 && !set.origins.empty()) ||
          (set.dimension == 1 && (overlaps_others || conditions_.contains(set.label)))) {
        for (const Member& m : set.members) members.push_back(numbers[m.block][m.element]);
      }
      if (!members.empty()) add_condition(conditions, set, std::move(members));
    }
    if (!conditions.children.empty()) zone.add(std::move(conditions));
    if (!overlaps.empty())
      file_.warn("left out the cells of {} that are in a lower group too", overlaps.list());
  }

  void add_zone(const MeshData& mesh, const std::string& name) {
    const std::vector<OutputSet> sets = find_output_sets(
        file_, mesh,
        {role_of,
         max_name_size,
         barred,
         {".", "ZoneType", "GridCoordinates", "ZoneBC", "NodeFields", "CellFields"}});
    std::vector<Member> cells;
    for (const OutputSet& set : sets) {
      if (set.dimension == 3) cells.insert(cells.end(), set.owned.begin(), set.owned.end());
    }
    AdfNode zone{name, "Zone_t", Indices{std::ssize(mesh.vertices), std::ssize(cells), 0}, true};
    zone.add({"ZoneType", "ZoneType_t", "Unstructured"});
    AdfNode& grid = zone.add({"GridCoordinates", "GridCoordinates_t"});
    auto axes = coordinates_of(mesh);
    for (int i = 0; const char* axis : {"CoordinateX", "CoordinateY", "CoordinateZ"})
      grid.add({axis, "DataArray_t", std::move(axes.at(i++))});
    add_sets(zone, mesh, sets);
    const OutputFields fields = find_output_fields(file_, mesh, cells, true);
    add_solution(zone, false, fields.of_nodes);
    add_solution(zone, true, fields.of_cells);
    base_.add(std::move(zone));
    notes_ += (earlier_ == 0 ? fields.notes : "") + inserted_notes(mesh, earlier_);
    earlier_ += mesh.vertices.size();
  }

  const FileContext& file_;
  const MeshData& whole_;
  std::map<std::string, Condition> conditions_;
  std::map<std::string, CGNS_ENUMT(BCType_t)> family_types_;
  /// The names of the base's children.
  TakenNames taken_{{notes_name, 0}};
  AdfNode base_{"Base", "CGNSBase_t", std::vector{3, 3}};
  std::string notes_;
  /// The vertices of the zones so far.
  std::size_t earlier_ = 0;
};

}  // namespace
}  // namespace cgns

std::vector<OutputFile> stage_cgns(const FileContext& file, const MeshData& mesh,
                                   const WriteOptions& /*options*/) {
  require_cells(file, mesh);
  return cgns::Writer(file, mesh).stage();
}

}  // namespace tetrefine::io
