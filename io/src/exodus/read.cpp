#include <map>

#include "common/mesh/notes.hpp"
#include "common/records/number_index.hpp"
#include "common/sets/set_names.hpp"
#include "exodus/conventions.hpp"
#include "exodus/sizes.hpp"
#include "formats.hpp"
#include "listing/library.hpp"

namespace tetrefine::io {
namespace exodus {
namespace {

/// The first three letters of a block's type, and its node count, tell its shape.
std::optional<CellShape> shape_named(std::string_view type, std::int64_t width) {
  using enum CellShape;
  static const std::map<std::string, CellShape> shapes{
      {"TET", tetrahedron}, {"HEX", hexahedron}, {"WED", prism},      {"PYR", pyramid},
      {"TRI", triangle},    {"QUA", quadrangle}, {"SHE", quadrangle}, {"BAR", line},
      {"BEA", line},        {"TRU", line},       {"EDG", line}};
  const auto found = shapes.find(upper_case(type.substr(0, 3)));
  if (width == 1) return line;  // a sphere or a point mass
  if (found == shapes.end()) return std::nullopt;
  if (found->first == "SHE" && width == 2) return line;
  if (found->first == "SHE" && (width == 3 || width == 6)) return triangle;
  return found->second;
}

class Reader {
 public:
  Reader(const FileContext& file, Allowance& allowance) : file_(file), allowance_(allowance) {
    int real_size = sizeof(double), stored_size = 0;
    float version = 0;
    // netCDF would take a relative name such as "http:/a.e" for an address.
    id_ = ex_open(absolute(file.path()).c_str(), EX_READ | EX_ALL_INT64_API, &real_size,
                  &stored_size, &version);
    if (id_ < 0) file.fail("is not an Exodus II file, or is damaged");
    if (stored_size == sizeof(float)) listing_.coordinate_epsilon = 0x1p-23;
    ex_set_max_name_length(id_, max_name_size);
  }

  Listing read() && {
    check_length(file_, id_);
    if (count(EX_INQ_DIM) != 3) file_.fail("the mesh has {} dimensions, not 3", count(EX_INQ_DIM));
    read_vertices();
    read_blocks();
    read_sets(EX_ELEM_SET, EX_INQ_ELEM_SETS, ListedSet::Kind::elements, "els");
    read_sets(EX_SIDE_SET, EX_INQ_SIDE_SETS, ListedSet::Kind::sides, "ss");
    read_sets(EX_NODE_SET, EX_INQ_NODE_SETS, ListedSet::Kind::nodes, "ns");
    if (count(EX_INQ_TIME) > 0) read_results(static_cast<int>(count(EX_INQ_TIME)));
    read_notes();
    if (count(EX_INQ_EDGE_BLK) + count(EX_INQ_FACE_BLK) > 0) lost_.add("the edge and face blocks");
    if (count(EX_INQ_ASSEMBLY) > 0) lost_.add("the assemblies");
    file_.leave_out_sections(lost_);
    return std::move(listing_);
  }

 private:
  void check(int status, std::string_view what) const {
    if (status < 0) file_.fail("is damaged: cannot read {} ({})", what, last_failure());
  }

  [[nodiscard]] std::int64_t count(ex_inquiry what) const {
    const std::int64_t value = ex_inquire_int(id_, what);
    check(value < 0 ? -1 : 0, "its counts");
    return value;
  }

  void check_size(const std::string& array, std::size_t count) const {
    exodus::check_size(file_, id_, array, count);
  }

  /// `get` fills an array of strings.
  template <typename Get>
  std::vector<std::string> texts(std::int64_t size, const Get& get) {
    std::vector<char> letters = allowed_array<char>(allowance_, size, max_name_size + 1);
    std::vector<char*> starts;
    for (std::int64_t i = 0; i < size; ++i) starts.push_back(&letters[i * (max_name_size + 1)]);
    if (size > 0) check(get(starts.data()), "its names");
    return {starts.begin(), starts.end()};
  }

  /// The blocks or sets of one type, without their members. `stem` is in the names of their arrays.
  std::vector<ListedSet> find_sets(ex_entity_type type, ex_inquiry inquiry,
                                   const std::string& stem) {
    std::vector<std::int64_t> ids = allowed_array<std::int64_t>(allowance_, count(inquiry));
    for (const char* array : {"_prop1", "_status"}) check_size(stem + array, ids.size());
    if (!ids.empty()) check(ex_get_ids(id_, type, ids.data()), "its ids");
    // The library would read the first of two with one id twice.
    static_cast<void>(NumberIndex(file_, ids, ex_name_of_object(type)));
    const auto names =
        texts(std::ssize(ids), [&](char** to) { return ex_get_names(id_, type, to); });
    std::vector<ListedSet> sets;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!std::in_range<std::int32_t>(ids[i]))
        file_.fail("the id {} does not fit in 32 bits", ids[i]);
      sets.push_back({.number = static_cast<std::int32_t>(ids[i]), .name = printable(names[i])});
    }
    return sets;
  }

  std::vector<std::int64_t> read_numbers(ex_entity_type map, ex_inquiry inquiry,
                                         std::string_view noun) {
    std::vector<std::int64_t> numbers = allowed_array<std::int64_t>(allowance_, count(inquiry));
    check_size(map == EX_NODE_MAP ? "node_num_map" : "elem_num_map", numbers.size());
    if (!numbers.empty()) check(ex_get_id_map(id_, map, numbers.data()), "its numbers");
    static_cast<void>(NumberIndex(file_, numbers, noun));  // refuses repeats
    return numbers;
  }

  void read_vertices() {
    std::vector<double> x = allowed_array<double>(allowance_, count(EX_INQ_NODES)), y = x, z = x;
    for (const char* array : {"coordx", "coordy", "coordz"}) check_size(array, x.size());
    check_size("coord", 3 * x.size());
    check(ex_get_coord(id_, x.data(), y.data(), z.data()), "the coordinates");
    listing_.add_vertices(x, y, z);
    listing_.vertex_numbers = read_numbers(EX_NODE_MAP, EX_INQ_NODES, "node");
  }

  void read_block(const ex_block& block, std::string name) {
    const std::size_t start = listing_.elements.size();
    const std::int64_t width = block.num_nodes_per_entry;
    const std::string type = upper_case(block.topology);
    if (block.num_attribute > 0) lost_.add("the elements' attributes");
    if (type == "NFACED" || type == "NSIDED") {
      allowance_.spend(block.num_entry, 8, "its arrays");
      listing_.elements.resize(start + block.num_entry,
                               {type == "NFACED" ? CellShape::hexahedron : CellShape::triangle, 0});
      return;
    }
    const std::optional<CellShape> shape = shape_named(type, width);
    if (!shape || width < 1)
      file_.fail("block {} has the unknown type {}", block.id, excerpt(type));
    std::vector<std::int64_t> nodes =
        allowed_array<std::int64_t>(allowance_, block.num_entry, width);
    check_size(fmt::format("connect{}", blocks_.size()), nodes.size());
    check(ex_get_conn(id_, EX_ELEM_BLOCK, block.id, nodes.data(), nullptr, nullptr), "a block");
    for (std::size_t i = 0; i < nodes.size(); i += width)
      listing_.add(file_, *shape, std::span(nodes).subspan(i, width), 1, order_of(*shape));
    if (facts_of(*shape).dimension < 3) {
      name = std::string(element_set_prefix) +
             (name.empty() ? fmt::format("block_{}", block.id) : name);
    }
    listing_.add_set_since(start, static_cast<std::int32_t>(block.id), std::move(name));
  }

  void read_blocks() {
    for (ListedSet& set : find_sets(EX_ELEM_BLOCK, EX_INQ_ELEM_BLK, "eb")) {
      ex_block& block = blocks_.emplace_back(ex_block{set.number.value_or(0), EX_ELEM_BLOCK});
      check(ex_get_block_param(id_, &block), "a block");
      if (block.num_entry != 0) read_block(block, std::move(set.name));
    }
    listing_.element_numbers = read_numbers(EX_ELEM_MAP, EX_INQ_ELEM, "element");
    if (listing_.element_numbers.size() != listing_.elements.size())
      file_.fail("is damaged: its blocks do not add up to its elements");
  }

  void read_sets(ex_entity_type type, ex_inquiry inquiry, ListedSet::Kind kind,
                 const std::string& stem) {
    for (int position = 0; ListedSet & set : find_sets(type, inquiry, stem)) {
      const std::string ending = stem + std::to_string(++position);
      const std::int32_t id = set.number.value_or(0);
      std::int64_t size = 0, factor_count = 0;
      check(ex_get_set_param(id_, type, id, &size, &factor_count), "a set");
      if (size == 0) continue;
      for (const char* array : {"elem_", "side_", "node_"}) check_size(array + ending, size);
      if (factor_count > 0) check_size("dist_fact_" + ending, factor_count);
      set.kind = kind;
      set.members = allowed_array<std::int64_t>(allowance_, size);
      if (type == EX_SIDE_SET) set.sides = set.members;
      check(ex_get_set(id_, type, id, set.members.data(),
                       type == EX_SIDE_SET ? set.sides.data() : nullptr),
            "a set");
      for (std::int64_t& member : set.members) member = std::max<std::int64_t>(member, 0) - 1;
      std::vector<double> factors = allowed_array<double>(allowance_, factor_count);
      if (factor_count > 0) check(ex_get_set_dist_fact(id_, type, id, factors.data()), "a set");
      if (std::ranges::any_of(factors, [](double factor) { return factor != 1 && factor != 0; }))
        lost_.add("the distribution factors");
      listing_.sets.push_back(std::move(set));
    }
  }

  std::vector<std::string> variable_names(ex_entity_type type) {
    int size = 0;
    check(ex_get_variable_param(id_, type, &size), "its results");
    check_field_count(file_, size);
    return texts(size, [&](char** to) { return ex_get_variable_names(id_, type, size, to); });
  }

  /// netCDF has a value of its own for those that a solver never came to write.
  void clear_unwritten(Field& field) const {
    auto& values = std::get<Field::Reals>(field.values);
    const std::size_t unwritten = std::ranges::count(values, NC_FILL_DOUBLE);
    if (unwritten == 0) return;
    std::ranges::replace(values, NC_FILL_DOUBLE, std::numeric_limits<double>::quiet_NaN());
    file_.warn("the last time step lacks {} of {}, which is NaN there", counted(unwritten, "value"),
               excerpt(field.name));
  }

  void read_results(int step) {
    double time = 0;
    check(ex_get_time(id_, step, &time), "its results");
    const auto add = [&](std::vector<Field>& fields, const std::string& name, std::size_t rows) {
      allowance_.spend(rows, sizeof(double), "its results");
      fields.push_back(
          {printable(name), 1, Field::Reals(rows, std::numeric_limits<double>::quiet_NaN())});
      if (time != 0) fields.back().time = time;
      return std::get<Field::Reals>(fields.back().values).data();
    };
    const std::int64_t nodes = std::ssize(listing_.vertices);
    for (int variable = 0; const std::string& name : variable_names(EX_NODAL)) {
      double* values = add(listing_.point_fields, name, nodes);
      // Of values that are missing, the library only warns.
      if (ex_get_var(id_, step, EX_NODAL, ++variable, 1, nodes, values) != EX_NOERR)
        file_.fail("is damaged: cannot read the values of {}", printable(name));
    }
    const std::vector<std::string> names = variable_names(EX_ELEM_BLOCK);
    const int variables = static_cast<int>(names.size()), blocks = static_cast<int>(blocks_.size());
    std::vector<int> is_stored = allowed_array<int>(allowance_, blocks, variables);
    if (!is_stored.empty()) {
      check_size("elem_var_tab", is_stored.size());
      check(ex_get_truth_table(id_, EX_ELEM_BLOCK, blocks, variables, is_stored.data()),
            "its results");
    }
    for (int variable = 0; variable < variables; ++variable) {
      double* values = add(listing_.element_fields, names[variable], listing_.elements.size());
      for (std::size_t i = 0; i < blocks_.size(); values += blocks_[i++].num_entry) {
        if (blocks_[i].num_entry == 0 || is_stored[i * variables + variable] == 0) continue;
        check(ex_get_var(id_, step, EX_ELEM_BLOCK, variable + 1, blocks_[i].id,
                         blocks_[i].num_entry, values),
              "its results");
      }
    }
    for (auto* fields : {&listing_.point_fields, &listing_.element_fields})
      for (Field& field : *fields) clear_unwritten(field);
    if (step > 1) lost_.add(fmt::format("all but the last of {} time steps", step));
    for (const ex_entity_type type : {EX_GLOBAL, EX_NODE_SET, EX_SIDE_SET}) {
      if (!variable_names(type).empty()) lost_.add("the global results and those of sets");
    }
  }

  void read_notes() {
    bool is_open = false;
    for (const std::string& record :
         texts(count(EX_INQ_INFO), [&](char** to) { return ex_get_info(id_, to); })) {
      if (record.empty()) continue;
      if (!is_open && !record.starts_with(note_prefix)) {
        lost_.add("the information records");
        continue;
      }
      // A record that goes on a note starts with a mark too.
      listing_.notes += record.substr(is_open, record.size() - 1 - is_open);
      is_open = record.back() == goes_on;
      if (!is_open) listing_.notes += '\n';
    }
  }

  const FileContext& file_;
  Allowance& allowance_;
  int id_ = -1;
  Listing listing_;
  std::vector<ex_block> blocks_;
  DistinctNames lost_;
};

Listing list(const FileContext& file, Allowance& allowance) {
  return Reader(file, allowance).read();
}

}  // namespace
}  // namespace exodus

MeshData read_exodus(const FileContext& file, const ReadOptions& options) {
  return to_mesh(file, list_apart(file, {}, exodus::list), options, {.columns = &exodus::columns});
}

}  // namespace tetrefine::io
