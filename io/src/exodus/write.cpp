#include <map>

#include "common/files/output_target.hpp"
#include "common/mesh/element_numbers.hpp"
#include "common/mesh/notes.hpp"
#include "common/sets/faces.hpp"
#include "common/sets/set_names.hpp"
#include "exodus/conventions.hpp"
#include "formats.hpp"
#include "listing/library.hpp"
#include "listing/output_sets.hpp"

namespace tetrefine::io {
namespace exodus {
namespace {

Role role_of(const Group& group) {
  if (marks_nodes(group.name)) return Role::nodes;
  if (group.dimension == 3 || group.name.starts_with(element_set_prefix)) return Role::elements;
  return group.dimension == 2 ? Role::sides : Role::nodes;
}

/// A block or a set, as the file has it.
struct Entity {
  const OutputSet* source;
  std::string name;
  std::int64_t id = 0;
  std::span<const Member> members;
  std::vector<std::int64_t> entries, sides;
};

/// The library takes its strings as mutable ones.
std::vector<char*> starts_of(std::vector<std::string>& texts) {
  std::vector<char*> starts;
  starts.reserve(texts.size());
  for (std::string& text : texts) starts.push_back(text.data());
  return starts;
}

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh)
      : file_(file),
        mesh_(mesh),
        sets_(find_output_sets(file, mesh, {role_of, max_name_size - 16, ""})) {
    find_blocks();
    find_sets();
    for (auto& [type, entities] : entities_) give_ids(entities);
    fields_ = find_output_fields(file, mesh, cells_, true);
    notes_ +=
        fields_.notes + inserted_notes(mesh) + remark_notes(mesh) + period_notes(mesh, note_prefix);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() {
    if (id_ >= 0) ex_close(id_);
  }

  std::vector<OutputFile> stage() {
    std::vector<std::int64_t> node_numbers, element_numbers;
    const NodeNumbers nodes(file_.path(), mesh_);
    for (Index i = 0; i < mesh_.vertices.size(); ++i) node_numbers.push_back(nodes.of(i));
    const ElementNumbers elements(mesh_);
    for (const Member& cell : cells_)
      element_numbers.push_back(elements.of(cell.block, cell.element));
    // The classic format is what every reader knows, and holds no dates. Its arrays end at 4 GB.
    const bool is_large = std::max(mesh_.cells.nodes.size(), mesh_.vertices.size()) >= 1U << 29 ||
                          !std::in_range<std::int32_t>(elements.highest()) ||
                          !std::in_range<std::int32_t>(std::ranges::max(node_numbers));
    const ScratchFile scratch(file_, [&](const char* path) {
      int real_size = sizeof(double), stored_size = sizeof(double);
      const int form = is_large ? EX_64BIT_DATA | EX_ALL_INT64_DB : EX_64BIT_OFFSET;
      id_ = ex_create(path, EX_CLOBBER | EX_ALL_INT64_API | form, &real_size, &stored_size);
      check(id_);
    });
    define();
    check(ex_put_id_map(id_, EX_NODE_MAP, node_numbers.data()));
    check(ex_put_id_map(id_, EX_ELEM_MAP, element_numbers.data()));
    write_geometry();
    write_results();
    check(ex_close(std::exchange(id_, -1)));
    return scratch.stage();
  }

 private:
  void check(int status) const {
    if (status < 0) fail_to_write(file_.path(), last_failure());
  }

  [[nodiscard]] std::string type_of(int block) const {
    constexpr std::array names{"BAR", "TRISHELL", "SHELL", "TETRA", "PYRAMID", "WEDGE", "HEX"};
    if (block == 0) return "SPHERE";
    const CellShape shape = shape_of(mesh_, block);
    const char* name = names.at(static_cast<std::size_t>(shape));
    // meshio does not know TETRA4 or WEDGE6.
    if (facts_of(shape).dimension == 3 && width_of(mesh_, block) == facts_of(shape).corners)
      return name;
    return fmt::format("{}{}", name, width_of(mesh_, block));
  }

  /// A block has one type of element, so a region may need several.
  void find_blocks() {
    for (const OutputSet& set : sets_) {
      for (std::span<const Member> rest = set.owned; !rest.empty();) {
        const int block = rest.front().block;
        const auto end = std::ranges::find_if(rest, [&](Member m) { return m.block != block; });
        Entity& entity = entities_[EX_ELEM_BLOCK].emplace_back(Entity{&set});
        if (rest.size() < set.owned.size())
          entity.name = fmt::format("{}_{}", set.label, entities_[EX_ELEM_BLOCK].size());
        entity.members = {rest.begin(), end};
        rest = {end, rest.end()};
      }
      cells_.insert(cells_.end(), set.owned.begin(), set.owned.end());
    }
    positions_.resize(block_count(mesh_));
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      positions_[cells_[i].block].resize(count_of(mesh_, cells_[i].block));
      positions_[cells_[i].block][cells_[i].element] = static_cast<Index>(i + 1);
    }
  }

  /// Inside the mesh, a face is the side of the solid that its normal points out of.
  void add_sides(Entity& entity, const SolidFaces& faces) {
    for (const Member& member : entity.source->members) {
      const std::span<const Index> corners = element_corners(mesh_, member.block, member.element);
      const std::vector<Side> sides = faces.with(corners);
      stray_count_ += sides.empty() ? 1 : 0;
      if (sides.empty()) continue;
      const bool faces_out =
          turn_alike(corners.data(), outward_face(mesh_, sides[0]).nodes.data(), corners.size());
      const Side side = faces_out != member.is_back ? sides.front() : sides.back();
      const CellShape shape = shape_of(mesh_, side.block);
      const unsigned count = face_count(shape);
      entity.entries.push_back(positions_[side.block][side.cell]);
      entity.sides.push_back((side.side + count - first_exodus_side(shape)) % count + 1);
    }
  }

  void find_sets() {
    std::vector<bool> is_on_face(mesh_.vertices.size());
    for (const int block : blocks_in(mesh_, {2})) {
      for (const Index node : elements_of(mesh_, block).nodes) is_on_face[node] = true;
    }
    const SolidFaces faces(mesh_, is_on_face);
    for (const OutputSet& set : sets_) {
      Entity entity{&set};
      if (set.role == Role::sides) add_sides(entity, faces);
      for (const Index node : set.nodes) entity.entries.push_back(node + 1);
      if (set.role == Role::elements && set.owned.size() < set.members.size()) {
        for (const Member& m : set.members)
          entity.entries.push_back(positions_[m.block][m.element]);
      }
      const ex_entity_type type = set.role == Role::sides   ? EX_SIDE_SET
                                  : set.role == Role::nodes ? EX_NODE_SET
                                                            : EX_ELEM_SET;
      if (!entity.entries.empty()) entities_[type].push_back(std::move(entity));
    }
    if (stray_count_ > 0) file_.warn("left out {} on no cell", counted(stray_count_, "face"));
  }

  /// Each keeps its group's number if it can, and needs a name only if it had one or cannot.
  void give_ids(std::vector<Entity>& entities) {
    std::set<std::int64_t> wanted, taken;
    for (const Entity& entity : entities) wanted.insert(entity.source->number);
    std::int64_t last_free = 0;
    for (Entity& entity : entities) {
      const OutputSet& set = *entity.source;
      const bool has_number = set.number > 0 || (set.number == 0 && !set.origins.empty());
      const bool keeps_number = has_number && taken.insert(set.number).second;
      while (!keeps_number && wanted.contains(++last_free)) continue;
      entity.id = keeps_number ? set.number : last_free;
      if (entity.name.empty() && (set.is_named() || !keeps_number)) entity.name = set.label;
      notes_ += set.notes(entity.name);
    }
  }

  void define_notes() {
    std::vector<std::string> records;
    for (std::string_view rest = notes_; !rest.empty();) {
      std::string_view note = take_until(rest, '\n');
      for (std::string start; !note.empty(); start = goes_on) {
        const std::string_view piece = cut_to(note, MAX_LINE_LENGTH - 2);
        note.remove_prefix(piece.size());
        records.push_back(start + std::string(piece) + (note.empty() ? '.' : goes_on));
      }
    }
    if (records.empty()) return;
    check(ex_put_info(id_, static_cast<int>(records.size()), starts_of(records).data()));
  }

  /// `ex_put_sets` would read the ids of all the sets for each.
  void define_sets(ex_entity_type type, const std::vector<Entity>& sets) const {
    std::vector<std::int64_t> ids, sizes, factor_counts(sets.size());
    for (const Entity& set : sets) {
      ids.push_back(set.id);
      sizes.push_back(std::ssize(set.entries));
    }
    const ex_set_specs specs{ids.data(), sizes.data(), factor_counts.data()};
    check(ex_put_concat_sets(id_, type, &specs));
  }

  /// netCDF moves all the data whenever a definition is added, so they go in few calls.
  void define() {
    std::map<ex_entity_type, std::vector<std::string>> names;
    std::map<ex_entity_type, std::vector<std::string>> variables{
        {EX_NODAL, column_names(fields_.of_nodes, columns)},
        {EX_ELEM_BLOCK, column_names(fields_.of_cells, columns)}};
    std::vector<ex_block> blocks;
    for (auto& [type, entities] : entities_) {
      for (Entity& entity : entities) {
        names[type].push_back(entity.name);
        if (type != EX_ELEM_BLOCK) continue;
        const int block = entity.members.front().block;
        blocks.push_back({entity.id,
                          type,
                          {},
                          std::ssize(entity.members),
                          static_cast<std::int64_t>(width_of(mesh_, block))});
        type_of(block).copy(blocks.back().topology, MAX_STR_LENGTH);
      }
    }
    std::size_t longest = 32;  // which is all that old readers take
    for (const auto* lists : {&names, &variables}) {
      for (const auto& [type, list] : *lists) {
        for (const std::string& name : list) longest = std::max(longest, name.size());
      }
    }
    check(ex_set_max_name_length(id_, static_cast<int>(longest)));
    const ex_init_params counts{.title = "tetrefine",
                                .num_dim = 3,
                                .num_nodes = std::ssize(mesh_.vertices),
                                .num_elem = std::ssize(cells_),
                                .num_elem_blk = std::ssize(blocks),
                                .num_node_sets = std::ssize(entities_[EX_NODE_SET]),
                                .num_side_sets = std::ssize(entities_[EX_SIDE_SET]),
                                .num_elem_sets = std::ssize(entities_[EX_ELEM_SET])};
    check(ex_put_init_ext(id_, &counts));
    define_notes();
    for (const auto& [type, entities] : entities_) {
      if (type != EX_ELEM_BLOCK && !entities.empty()) define_sets(type, entities);
    }
    check(ex_put_block_params(id_, blocks.size(), blocks.data()));
    for (auto& [type, list] : names) check(ex_put_names(id_, type, starts_of(list).data()));
    for (auto& [type, list] : variables) {
      const int size = static_cast<int>(list.size());
      if (size == 0) continue;
      check(ex_put_variable_param(id_, type, size));
      check(ex_put_variable_names(id_, type, size, starts_of(list).data()));
      std::vector<int> everywhere(blocks.size() * size, 1);
      if (type == EX_ELEM_BLOCK)
        check(ex_put_truth_table(id_, type, static_cast<int>(blocks.size()), size,
                                 everywhere.data()));
    }
  }

  void write_geometry() {
    std::vector<std::string> axes{"x", "y", "z"};
    check(ex_put_coord_names(id_, starts_of(axes).data()));
    const auto [x, y, z] = coordinates_of(mesh_);
    check(ex_put_coord(id_, x.data(), y.data(), z.data()));
    for (const Entity& block : entities_[EX_ELEM_BLOCK]) {
      std::vector<std::int64_t> nodes;
      for (const Member& member : block.members)
        append_nodes(nodes, mesh_, member, 1, order_of(shape_of(mesh_, member.block)));
      check(ex_put_conn(id_, EX_ELEM_BLOCK, block.id, nodes.data(), nullptr, nullptr));
    }
    for (const auto& [type, entities] : entities_) {
      if (type == EX_ELEM_BLOCK) continue;
      for (const Entity& set : entities)
        check(ex_put_set(id_, type, set.id, set.entries.data(),
                         set.sides.empty() ? nullptr : set.sides.data()));
    }
  }

  void write_results() {
    std::optional<double> time;
    int variable = 0;
    for (const Field& field : fields_.of_nodes) {
      time = std::max(time, std::optional(field.time.value_or(0)));
      for (int component = 0; component < field.width; ++component) {
        const std::vector<double> values = column_of(field, component);
        check(ex_put_var(id_, 1, EX_NODAL, ++variable, 1, std::ssize(values), values.data()));
      }
    }
    variable = 0;
    for (const Field& field : fields_.of_cells) {
      time = std::max(time, std::optional(field.time.value_or(0)));
      for (int component = 0; component < field.width; ++component) {
        const std::vector<double> values = column_of(field, component);
        ++variable;
        for (const double* next = values.data(); const Entity& block : entities_[EX_ELEM_BLOCK]) {
          const std::int64_t size = std::ssize(block.members);
          check(ex_put_var(id_, 1, EX_ELEM_BLOCK, variable, block.id, size, next));
          next += size;
        }
      }
    }
    if (time) check(ex_put_time(id_, 1, &*time));
  }

  const FileContext& file_;
  const MeshData& mesh_;
  std::vector<OutputSet> sets_;
  std::map<ex_entity_type, std::vector<Entity>> entities_;
  /// The elements of the blocks, and for each of the mesh's blocks their positions from 1.
  std::vector<Member> cells_;
  std::vector<std::vector<Index>> positions_;
  OutputFields fields_;
  std::string notes_;
  std::size_t stray_count_ = 0;
  int id_ = -1;
};

}  // namespace
}  // namespace exodus

std::vector<OutputFile> stage_exodus(const FileContext& file, const MeshData& mesh,
                                     const WriteOptions& /*options*/) {
  require_cells(file, mesh);
  const auto lock = lock_libraries();
  return exodus::Writer(file, mesh).stage();
}

}  // namespace tetrefine::io
