#include <cstring>
#include <map>

#include "common/mesh/notes.hpp"
#include "common/records/number_index.hpp"
#include "common/sets/set_names.hpp"
#include "exodus/conventions.hpp"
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
    check_length();
    if (count(EX_INQ_DIM) != 3) file_.fail("the mesh has {} dimensions, not 3", count(EX_INQ_DIM));
    read_vertices();
    read_blocks();
    read_sets(EX_ELEM_SET, EX_INQ_ELEM_SETS, ListedSet::Kind::elements);
    read_sets(EX_SIDE_SET, EX_INQ_SIDE_SETS, ListedSet::Kind::sides);
    read_sets(EX_NODE_SET, EX_INQ_NODE_SETS, ListedSet::Kind::nodes);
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

  /// netCDF gives zeros for what a classic file has lost at its end. So add up what it should
  /// hold: the values, and a header that gives each item a name and a few words.
  void check_length() const {
    int format = 0, dimensions = 0, variables = 0, attributes = 0;
    nc_inq_format(id_, &format);
    if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return;
    nc_inq(id_, &dimensions, &variables, &attributes, nullptr);
    std::array<char, NC_MAX_NAME + 1> name{};
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    const auto named = [&] { return 4 + padded(std::strlen(name.data())); };
    std::size_t least = 32, length = 0, size = 0;
    nc_type type = 0;
    const auto add_attributes = [&](int variable) {
      for (int i = 0; i < attributes; ++i) {
        nc_inq_attname(id_, variable, i, name.data());
        nc_inq_att(id_, variable, name.data(), &type, &length);
        nc_inq_type(id_, type, nullptr, &size);
        least += named() + 8 + padded(length * size);
      }
    };
    add_attributes(NC_GLOBAL);
    for (int i = 0; i < dimensions; ++i) {
      nc_inq_dimname(id_, i, name.data());
      least += named() + 4;
    }
    for (int i = 0; i < variables; ++i) {
      std::array<int, NC_MAX_VAR_DIMS> axes{};
      int rank = 0;
      nc_inq_var(id_, i, name.data(), &type, &rank, axes.data(), &attributes);
      nc_inq_type(id_, type, nullptr, &size);
      for (const int axis : std::span(axes).first(rank)) {
        nc_inq_dimlen(id_, axis, &length);
        size *= length;
      }
      least += named() + 4 * rank + (format == NC_FORMAT_CLASSIC ? 24 : 28) + size / 4 * 4;
      add_attributes(i);
    }
    if (file_size(file_.path()) < least) file_.fail("the file ends too early");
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

  /// The blocks or sets of one type, without their members.
  std::vector<ListedSet> find_sets(ex_entity_type type, ex_inquiry inquiry) {
    std::vector<std::int64_t> ids = allowed_array<std::int64_t>(allowance_, count(inquiry));
    if (!ids.empty()) check(ex_get_ids(id_, type, ids.data()), "its ids");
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
    if (!numbers.empty()) check(ex_get_id_map(id_, map, numbers.data()), "its numbers");
    static_cast<void>(NumberIndex(file_, numbers, noun));  // refuses repeats
    return numbers;
  }

  void read_vertices() {
    std::vector<double> x = allowed_array<double>(allowance_, count(EX_INQ_NODES)), y = x, z = x;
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
    for (ListedSet& set : find_sets(EX_ELEM_BLOCK, EX_INQ_ELEM_BLK)) {
      ex_block& block = blocks_.emplace_back(ex_block{set.number.value_or(0), EX_ELEM_BLOCK});
      check(ex_get_block_param(id_, &block), "a block");
      if (block.num_entry != 0) read_block(block, std::move(set.name));
    }
    listing_.element_numbers = read_numbers(EX_ELEM_MAP, EX_INQ_ELEM, "element");
    if (listing_.element_numbers.size() != listing_.elements.size())
      file_.fail("is damaged: its blocks do not add up to its elements");
  }

  void read_sets(ex_entity_type type, ex_inquiry inquiry, ListedSet::Kind kind) {
    for (ListedSet& set : find_sets(type, inquiry)) {
      const std::int32_t id = set.number.value_or(0);
      std::int64_t size = 0, factor_count = 0;
      check(ex_get_set_param(id_, type, id, &size, &factor_count), "a set");
      if (size == 0) continue;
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
      check(ex_get_var(id_, step, EX_NODAL, ++variable, 1, nodes, values), "its results");
    }
    const std::vector<std::string> names = variable_names(EX_ELEM_BLOCK);
    const int variables = static_cast<int>(names.size()), blocks = static_cast<int>(blocks_.size());
    std::vector<int> is_stored = allowed_array<int>(allowance_, blocks, variables);
    if (!is_stored.empty())
      check(ex_get_truth_table(id_, EX_ELEM_BLOCK, blocks, variables, is_stored.data()),
            "its results");
    for (int variable = 0; variable < variables; ++variable) {
      double* values = add(listing_.element_fields, names[variable], listing_.elements.size());
      for (std::size_t i = 0; i < blocks_.size(); values += blocks_[i++].num_entry) {
        if (blocks_[i].num_entry == 0 || is_stored[i * variables + variable] == 0) continue;
        check(ex_get_var(id_, step, EX_ELEM_BLOCK, variable + 1, blocks_[i].id,
                         blocks_[i].num_entry, values),
              "its results");
      }
    }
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
