#include "common/files/line_ends.hpp"
#include "common/mesh/notes.hpp"
#include "common/mesh/vectors.hpp"
#include "common/records/scanner.hpp"
#include "formats.hpp"
#include "listing/listing.hpp"
#include "listing/zones.hpp"
#include "su2/element_types.hpp"

namespace tetrefine::io {
namespace su2 {
namespace {

class Reader {
 public:
  Reader(const FileContext& file, std::string_view text)
      : file_(file), input_(file, text), ends_line_(text.ends_with('\n')) {}

  Listing read() && {
    while (input_.bytes_left() > 0) {
      const Scanner start = input_;
      std::string_view line = input_.rest_of_line();
      if (line.starts_with('%')) add_comment(trimmed(line.substr(1)));
      if (line.empty() || line.starts_with('%')) continue;
      if (line.find('=') != line.npos) {
        const std::string key = upper_case(trimmed(take_until(line, '=')));
        read_section(start, key, trimmed(line));
      } else if (!is_skipping_) {
        start.fail("expected a keyword such as NELEM=, not {}", excerpt(line));
      }
    }
    end_zone();
    if (zones_read_ < zone_count_)
      file_.fail("the file ends after {} of its {} zones", zones_read_, zone_count_);
    if (!skipped_.empty()) file_.leave_out_sections(skipped_);
    return std::move(listing_);
  }

 private:
  /// Elements may come before their points, so they are read at the end of the zone.
  struct Table {
    Scanner rows;
    std::size_t count;
    std::optional<std::string> marker;
  };

  void add_comment(std::string_view comment) {
    if (comment.starts_with(note_prefix) && input_.bytes_left() == 0 && !ends_line_)
      file_.fail("the file ends within a line");
    listing_.notes.append(comment) += '\n';
  }

  void read_section(const Scanner& start, const std::string& key, std::string_view value) {
    const auto count = [&] {
      const std::string_view word = value.substr(0, value.find_first_of(" \t%"));
      const auto number = parse<std::int64_t>(word);
      if (!number) start.fail("expected a whole number, not {}", excerpt(word));
      return start.checked_count(*number, 1, "item");
    };
    is_skipping_ = false;
    if (key == "NZONE") {
      zone_count_ = count();
    } else if (key == "IZONE") {
      if (has_points_ || !tables_.empty()) end_zone();
    } else if (key == "NDIME") {
      if (count() != 3) start.fail("the mesh has {} dimensions, not 3", count());
    } else if (key == "NPOIN") {
      read_points(count());
    } else if (key == "NMARK") {
      markers_left_ = count();
    } else if (key == "MARKER_TAG") {
      marker_ = printable(value);
    } else if (key == "NELEM" || key == "MARKER_ELEMS") {
      if (marker_ == "SEND_RECEIVE") start.fail("the mesh is one part of a partitioned one");
      tables_.push_back({input_, count(), key == "NELEM" ? std::nullopt : std::optional(marker_)});
      input_.skip_lines(count());
      if (key != "NELEM") markers_left_ = std::max<std::size_t>(markers_left_.value_or(0), 1) - 1;
    } else {
      is_skipping_ = true;
      skipped_.add(key.starts_with("FFD_") ? "the FFD boxes" : key);
    }
  }

  void read_points(std::size_t count) {
    if (std::exchange(has_points_, true)) input_.fail("the zone has points already");
    for (; count > 0; --count) {
      input_.begin_row();
      listing_.vertices.push_back(
          {input_.number<double>(), input_.number<double>(), input_.number<double>()});
      skip_index(input_);
    }
  }

  /// A row may end in its own number, which SU2 ignores.
  static void skip_index(Scanner& row) {
    while (!row.at_row_end()) row.number<double>();
    row.end_row();
  }

  /// SU2 turns inverted prisms itself, so files have them either way round.
  void turn_last_prism() {
    const std::span<Index> nodes = std::span(listing_.nodes).last(6);
    const auto edge = [&](int to) {
      return minus(listing_.vertices[nodes[to]], listing_.vertices[nodes[0]]);
    };
    if (dot(cross(edge(1), edge(2)), edge(3)) <= 0) return;
    std::swap(nodes[1], nodes[2]);
    std::swap(nodes[4], nodes[5]);
  }

  void read_elements(Scanner rows, std::size_t count) {
    std::vector<std::int64_t> nodes;
    for (; count > 0; --count) {
      rows.begin_row();
      const auto code = rows.number<std::int64_t>();
      const auto type = std::ranges::find(element_types, code, &ElementType::code);
      if (type == element_types.end()) rows.fail("the element type {} is unknown", code);
      nodes.resize(type->node_count);
      for (std::int64_t& node : nodes) node = rows.number<std::int64_t>();
      skip_index(rows);
      listing_.add(file_, type->shape, nodes, 0, {}, zone_start_);
      if (type->shape == CellShape::prism) turn_last_prism();
    }
  }

  void end_zone() {
    ++zones_read_;
    if (!has_points_) file_.fail("zone {} has no NPOIN= section", zones_read_);
    for (const Table& table : std::exchange(tables_, {})) {
      const std::size_t start = listing_.elements.size();
      read_elements(table.rows, table.count);
      if (table.marker) {
        listing_.add_set_since(start, {}, *table.marker);
      } else if (zone_count_ > 1) {
        listing_.add_set_since(start, {}, fmt::format("{}{}", zone_prefix, zones_read_));
      }
    }
    if (!markers_left_) file_.warn("there is no NMARK= section, so the file may be cut short");
    if (markers_left_ > 0) file_.fail("the file lacks {}", counted(*markers_left_, "marker"));
    zone_start_ = listing_.vertices.size();
    has_points_ = false;
    markers_left_.reset();
  }

  const FileContext& file_;
  Scanner input_;
  bool ends_line_;
  Listing listing_;
  std::vector<Table> tables_;
  std::string marker_;
  DistinctNames skipped_;
  std::optional<std::size_t> markers_left_;
  std::size_t zone_count_ = 1, zones_read_ = 0, zone_start_ = 0;
  bool has_points_ = false, is_skipping_ = false;
};

}  // namespace
}  // namespace su2

MeshData read_su2(const FileContext& file, const ReadOptions& options) {
  const std::string text = read_with_line_feeds(file);
  file.warn_if_cut(text);
  return to_mesh(file, su2::Reader(file, without_byte_order_mark(text)).read(), options);
}

}  // namespace tetrefine::io
