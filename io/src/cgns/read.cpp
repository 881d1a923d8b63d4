#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "cgns/conventions.hpp"
#include "common/mesh/notes.hpp"
#include "formats.hpp"
#include "listing/library.hpp"
#include "listing/zones.hpp"

namespace tetrefine::io {
namespace cgns {
namespace {

using Name = std::array<char, 1024>;  // a family's may be a path

cgsize_t* as_sizes(std::vector<std::int64_t>& values) {
  return reinterpret_cast<cgsize_t*>(values.data());
}

struct Section {
  int index;
  std::string name;
  CGNS_ENUMT(ElementType_t) type;
  cgsize_t first, last;
  /// The position of its first element in the listing.
  std::size_t start = 0;
};

class Reader {
 public:
  Reader(const FileContext& file, Allowance& allowance) : file_(file), allowance_(allowance) {
    if (cg_open(file.path().c_str(), CG_MODE_READ, &id_) != CG_OK)
      file.fail("is not a CGNS file, or is damaged ({})", printable(cg_get_error()));
  }

  Listing read() && {
    find_base();
    read_families();
    const int zones = count(cg_nzones, base_);
    // The zones' sets come first, so that they are the regions.
    if (zones > 1) listing_.sets.resize(zones);
    for (zone_ = 1; zone_ <= zones; ++zone_) read_zone(zones > 1);
    read_notes();
    double base = 0;
    check(cg_base_id(id_, base_, &base));
    note_unread(base, {"Zone_t", "Family_t", "Descriptor_t"});
    listing_.remarks.assign(conditions_.begin(), conditions_.end());
    file_.leave_out_sections(lost_);
    return std::move(listing_);
  }

 private:
  void check(int status) const {
    if (status != CG_OK) file_.fail("cannot be read: {}", printable(cg_get_error()));
  }

  int count(auto function, auto... place) const {
    int value = 0;
    check(function(id_, place..., &value));
    return value;
  }

  void find_base() {
    const int bases = count(cg_nbases);
    if (bases > 1) lost_.add("all but the first base with solids");
    for (base_ = 1; base_ <= bases; ++base_) {
      int cell_dimension = 0, space_dimension = 0;
      check(cg_base_read(id_, base_, Name().data(), &cell_dimension, &space_dimension));
      if (cell_dimension == 3) return;
    }
    file_.fail("the file holds no mesh of three dimensions");
  }

  /// Notes the children of other types than these.
  void note_unread(double parent, const std::set<std::string_view>& read) {
    int file = 0, size = 0;
    check(cg_get_cgio(id_, &file));
    check(cgio_number_children(file, parent, &size));
    std::vector<double> children = allowed_array<double>(allowance_, size);
    if (size > 0) check(cgio_children_ids(file, parent, 1, size, &size, children.data()));
    for (const double child : children) {
      Name label{};
      check(cgio_get_label(file, child, label.data()));
      if (!read.contains(label.data())) lost_.add(label.data());
    }
  }

  void read_families() {
    for (int family = 1; family <= count(cg_nfamilies, base_); ++family) {
      Name name{};
      int conditions = 0, geometries = 0;
      check(cg_family_read(id_, base_, family, name.data(), &conditions, &geometries));
      if (conditions > 0)
        check(cg_fambc_read(id_, base_, family, 1, Name().data(), &families_[name.data()]));
    }
  }

  void read_notes() {
    int size = 0;
    check(cg_goto(id_, base_, "end"));
    check(cg_ndescriptors(&size));
    for (int i = 1; i <= size; ++i) {
      Name name{};
      char* text = nullptr;
      check(cg_descriptor_read(i, name.data(), &text));
      if (name.data() == std::string_view(notes_name)) listing_.notes = text;
      cg_free(text);
    }
  }

  void read_vertices(cgsize_t size) {
    std::array<std::vector<double>, 3> axes;
    const cgsize_t first = 1;
    for (int i = 0; const char* name : {"CoordinateX", "CoordinateY", "CoordinateZ"}) {
      std::vector<double>& axis = axes.at(i++) = allowed_array<double>(allowance_, size);
      check(cg_coord_read(id_, base_, zone_, name, CGNS_ENUMV(RealDouble), &first, &size,
                          axis.data()));
    }
    CGNS_ENUMT(DataType_t) type{};
    check(cg_coord_info(id_, base_, zone_, 1, &type, Name().data()));
    if (type == CGNS_ENUMV(RealSingle)) listing_.coordinate_epsilon = 0x1p-23;
    listing_.add_vertices(axes[0], axes[1], axes[2]);
  }

  /// Takes one element from the front of the numbers.
  void add_element(std::int64_t code, std::span<const std::int64_t>& numbers) {
    int width = 0;
    const bool is_type = code > 0 && code < NofValidElementTypes;
    const auto type = static_cast<CGNS_ENUMT(ElementType_t)>(is_type ? code : 0);
    if (cg_npe(type, &width) != CG_OK || width < 1 || width > std::ssize(numbers))
      file_.fail("is damaged: a section has an unknown type of element, or too few nodes");
    const std::string_view name = cg_ElementTypeName(type);
    const auto stem = std::ranges::find_if(type_stems, [&](auto s) { return name.starts_with(s); });
    const auto shape = static_cast<CellShape>((stem - type_stems.begin()) % type_stems.size());
    listing_.add(file_, shape, numbers.first(width), 1, order_of(shape), zone_start_);
    numbers = numbers.subspan(width);
  }

  void read_elements(const Section& section) {
    if (section.type == CGNS_ENUMV(NGON_n) || section.type == CGNS_ENUMV(NFACE_n))
      file_.fail("its cells are stored as polyhedra (NGON_n); export them as standard elements");
    const bool is_mixed = section.type == CGNS_ENUMV(MIXED);
    cgsize_t size = 0;
    check(cg_ElementDataSize(id_, base_, zone_, section.index, &size));
    auto values = allowed_array<std::int64_t>(allowance_, size);
    const cgsize_t elements = section.last - section.first + 1;
    if (is_mixed) {
      auto offsets = allowed_array<std::int64_t>(allowance_, elements + 1);
      check(cg_poly_elements_read(id_, base_, zone_, section.index, as_sizes(values),
                                  as_sizes(offsets), nullptr));
    } else {
      check(cg_elements_read(id_, base_, zone_, section.index, as_sizes(values), nullptr));
    }
    std::span<const std::int64_t> rest = values;
    for (cgsize_t i = 0; i < elements; ++i) {
      std::int64_t code = section.type;
      if (is_mixed && !rest.empty()) code = std::exchange(rest, rest.subspan(1)).front();
      add_element(code, rest);
    }
  }

  void read_sections() {
    sections_.clear();
    for (int i = 1; i <= count(cg_nsections, base_, zone_); ++i) {
      Section section{i};
      Name name{};
      int boundary_count = 0, has_parents = 0;
      check(cg_section_read(id_, base_, zone_, i, name.data(), &section.type, &section.first,
                            &section.last, &boundary_count, &has_parents));
      section.name = printable(name.data());
      if (section.first < 1) file_.fail("is damaged: a section starts under 1");
      if (section.last >= section.first) sections_.push_back(section);
    }
    std::ranges::stable_sort(sections_, {}, &Section::first);
    for (Section& section : sections_) {
      section.start = listing_.elements.size();
      read_elements(section);
    }
  }

  /// Of the element with that number, or -1.
  [[nodiscard]] std::int64_t position_of(std::int64_t number) const {
    const auto section = std::ranges::lower_bound(sections_, number, {}, &Section::last);
    if (section == sections_.end() || number < section->first) return -1;
    return static_cast<std::int64_t>(section->start) + number - section->first;
  }

  void note_type(int condition, const std::string& name, CGNS_ENUMT(BCType_t) type) {
    Name family{};
    check(cg_goto(id_, base_, "Zone_t", zone_, "ZoneBC_t", 1, "BC_t", condition, "end"));
    const bool has_family = cg_famname_read(family.data()) == CG_OK;
    if (type == CGNS_ENUMV(FamilySpecified)) type = families_[family.data()];
    if (type == CGNS_ENUMV(BCTypeUserDefined) && (!has_family || family.data() == name)) return;
    conditions_.insert(fmt::format("{}{}/{}{}{}", condition_prefix, name, cg_BCTypeName(type),
                                   has_family ? "/" : "", printable(family.data())));
  }

  ListedSet read_condition(int condition) {
    Name name{};
    CGNS_ENUMT(BCType_t) type{};
    CGNS_ENUMT(PointSetType_t) form{};
    CGNS_ENUMT(DataType_t) normal_type{};
    CGNS_ENUMT(GridLocation_t) location{};
    cgsize_t size = 0, normal_count = 0;
    int data_sets = 0;
    check(cg_boco_info(id_, base_, zone_, condition, name.data(), &type, &form, &size,
                       std::array<int, 3>().data(), &normal_count, &normal_type, &data_sets));
    check(cg_boco_gridlocation_read(id_, base_, zone_, condition, &location));
    if (data_sets > 0) lost_.add("BCDataSet_t");
    ListedSet set{.name = printable(name.data()),
                  .members = allowed_array<std::int64_t>(allowance_, size)};
    check(cg_boco_read(id_, base_, zone_, condition, as_sizes(set.members), nullptr));
    note_type(condition, set.name, type);
    if ((form == CGNS_ENUMV(PointRange) || form == CGNS_ENUMV(ElementRange)) && size == 2) {
      const auto [first, last] = std::minmax({set.members[0], set.members[1]});
      if (first < 1) file_.fail("is damaged: a range starts under 1");
      set.members = allowed_array<std::int64_t>(allowance_, last - first + 1);
      std::iota(set.members.begin(), set.members.end(), first);
    }
    if (location == CGNS_ENUMV(Vertex) &&
        (form == CGNS_ENUMV(PointList) || form == CGNS_ENUMV(PointRange)))
      set.kind = ListedSet::Kind::nodes;
    const auto own_nodes = static_cast<std::int64_t>(listing_.vertices.size() - zone_start_);
    for (std::int64_t& member : set.members) {
      member = set.kind == ListedSet::Kind::elements ? position_of(member)
               : member < 1 || member > own_nodes    ? -1
                                                     : std::int64_t(zone_start_) + member - 1;
    }
    return set;
  }

  /// A section of faces that all have conditions only holds them, unless a condition has its name.
  /// One on nodes that has a section's name says no more than that.
  void read_groups(std::size_t first_element) {
    std::set<std::string> section_names, condition_names;
    for (const Section& section : sections_) section_names.insert(section.name);
    std::vector<bool> has_condition(listing_.elements.size() - first_element);
    std::vector<ListedSet> conditions;
    for (int i = 1; i <= count(cg_nbocos, base_, zone_); ++i) {
      ListedSet set = read_condition(i);
      condition_names.insert(set.name);
      if (set.kind == ListedSet::Kind::nodes && section_names.contains(set.name)) continue;
      for (const std::int64_t member : set.members) {
        if (set.kind == ListedSet::Kind::elements && member >= 0)
          has_condition[member - first_element] = !is_solid(member);
      }
      conditions.push_back(std::move(set));
    }
    for (const Section& section : sections_) {
      std::vector<std::int64_t> members(section.last - section.first + 1);
      std::iota(members.begin(), members.end(), section.start);
      const auto is_named = [&](std::int64_t i) { return has_condition[i - first_element]; };
      if (!condition_names.contains(section.name)) {
        if (std::ranges::all_of(members, is_named)) continue;
        if (!conditions.empty() && facts_of(listing_.elements[section.start].shape).dimension == 2)
          conditions_.insert(fmt::format("{}{}/Null", condition_prefix, section.name));
      }
      listing_.sets.push_back({.name = section.name, .members = std::move(members)});
    }
    std::ranges::move(conditions, std::back_inserter(listing_.sets));
  }

  [[nodiscard]] bool is_solid(std::size_t element) const {
    return facts_of(listing_.elements[element].shape).dimension == 3;
  }

  /// A later solution takes the place of an earlier one.
  void read_solution(int solution, std::size_t first_element) {
    Name name{};
    CGNS_ENUMT(GridLocation_t) location{};
    CGNS_ENUMT(PointSetType_t) form{};
    cgsize_t part_size = 0;
    check(cg_sol_info(id_, base_, zone_, solution, name.data(), &location));
    check(cg_sol_ptset_info(id_, base_, zone_, solution, &form, &part_size));
    const bool on_nodes = location == CGNS_ENUMV(Vertex);
    if (part_size > 0 || (!on_nodes && location != CGNS_ENUMV(CellCenter))) {
      lost_.add("the solution " + excerpt(name.data()));
      return;
    }
    const std::size_t end = on_nodes ? listing_.vertices.size() : listing_.elements.size();
    std::vector<std::size_t> rows;
    for (std::size_t i = on_nodes ? zone_start_ : first_element; i < end; ++i) {
      if (on_nodes || is_solid(i)) rows.push_back(i);
    }
    const cgsize_t first = 1, last = std::ssize(rows);
    for (int i = 1; i <= count(cg_nfields, base_, zone_, solution); ++i) {
      CGNS_ENUMT(DataType_t) type{};
      check(cg_field_info(id_, base_, zone_, solution, i, &type, name.data()));
      std::vector<double> values = allowed_array<double>(allowance_, last);
      check(cg_field_read(id_, base_, zone_, solution, name.data(), CGNS_ENUMV(RealDouble), &first,
                          &last, values.data()));
      std::vector<Field>& fields = on_nodes ? listing_.point_fields : listing_.element_fields;
      Field::Reals& column = column_named(fields, printable(name.data()), end);
      check_field_count(file_, fields.size());
      if (!std::isnan(column[rows.at(0)])) lost_.add("all but the last solution");
      for (std::size_t k = 0; k < rows.size(); ++k) column[rows[k]] = values[k];
    }
  }

  void read_zone(bool is_one_of_many) {
    Name name{};
    std::array<cgsize_t, 9> sizes{};
    CGNS_ENUMT(ZoneType_t) type{};
    check(cg_zone_read(id_, base_, zone_, name.data(), sizes.data()));
    check(cg_zone_type(id_, base_, zone_, &type));
    if (type != CGNS_ENUMV(Unstructured))
      file_.fail("the zone {} is structured", excerpt(name.data()));
    zone_start_ = listing_.vertices.size();
    const std::size_t first_element = listing_.elements.size();
    read_vertices(sizes[0]);
    read_sections();
    std::vector<std::int64_t> solids;
    for (std::size_t i = first_element; i < listing_.elements.size(); ++i) {
      if (is_solid(i)) solids.push_back(static_cast<std::int64_t>(i));
    }
    if (std::ssize(solids) < sizes[1])
      file_.fail("the zone {} has only {} of its {} cells", excerpt(name.data()), solids.size(),
                 sizes[1]);
    if (is_one_of_many) {
      listing_.sets[zone_ - 1] = {.name = std::string(zone_prefix) + printable(name.data()),
                                  .members = std::move(solids)};
    }
    read_groups(first_element);
    for (int i = 1; i <= count(cg_nsols, base_, zone_); ++i) read_solution(i, first_element);
    double zone = 0;
    check(cg_zone_id(id_, base_, zone_, &zone));
    note_unread(zone, {"ZoneType_t", "GridCoordinates_t", "Elements_t", "ZoneBC_t",
                       "FlowSolution_t", "Descriptor_t"});
  }

  const FileContext& file_;
  Allowance& allowance_;
  int id_ = 0, base_ = 0, zone_ = 0;
  Listing listing_;
  std::size_t zone_start_ = 0;
  /// Those of the zone, by their first elements.
  std::vector<Section> sections_;
  std::map<std::string, CGNS_ENUMT(BCType_t)> families_;
  std::set<std::string> conditions_;
  DistinctNames lost_;
};

Listing list(const FileContext& file, Allowance& allowance) {
  return Reader(file, allowance).read();
}

}  // namespace
}  // namespace cgns

MeshData read_cgns(const FileContext& file, const ReadOptions& options) {
  return to_mesh(file, list_apart(file, {}, cgns::list), options, {.columns = &cgns::columns});
}

}  // namespace tetrefine::io
