#include "gmsh/periodic.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/mesh/mesh_edits.hpp"
#include "common/mesh/vectors.hpp"

namespace tetrefine::io::gmsh {
namespace {

using Pairs = std::vector<std::array<Index, 2>>;

/// Each link is compared with every period.
constexpr std::size_t max_periods = 256;

std::string name_of(const Period::EntityLink& link) {
  constexpr std::array nouns{"point", "curve", "surface", "volume"};
  return fmt::format("the periodic link from {} {} to {}", nouns.at(link.dimension), link.source,
                     link.image);
}

/// Reads a matrix of 4 by 4.
Period read_motion(Input& input, bool is_text) {
  std::array<double, 16> m{};
  for (double& value : m) value = is_text ? input.number<double>() : input.real();
  // Gmsh ignores the last row.
  return {{m[3], m[7], m[11]}, {m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}};
}

/// Version 2 has text here even in a binary file.
ReadLink read_link(Input& input) {
  const bool is_old = input.version() != 4;
  const auto int32 = [&] { return is_old ? input.text_int32() : input.int32(); };
  const auto size = [&] { return is_old ? input.number<std::int64_t>() : input.size(); };
  ReadLink link;
  link.entities.dimension = input.checked_dimension(int32());
  link.entities.image = int32();
  link.entities.source = int32();
  if (is_old && Input(input).word() == "Affine") {
    input.word();
    link.motion = read_motion(input, true);
  } else if (const std::int64_t count = is_old ? 0 : size(); count != 0) {
    if (count != 16)
      input.fail("{} has a transform of {} values, not 16", name_of(link.entities), count);
    link.motion = read_motion(input, false);
  }
  link.nodes.resize(input.checked(size(), 2, "pair"));
  for (auto& [node, image] : link.nodes) {
    image = size();
    node = size();
  }
  return link;
}

Point moved(const Period& motion, Point p) {
  const auto [x, y, z] = rows_of(motion);
  return plus({dot(x, p), dot(y, p), dot(z, p)}, motion.shift);
}

Period inverse_of(const Period& motion) {
  const std::array<double, 9>& r = motion.rotation;
  Period inverse{.rotation = {r[0], r[3], r[6], r[1], r[4], r[7], r[2], r[5], r[8]}};
  inverse.shift = minus({}, moved(inverse, motion.shift));
  return inverse;
}

/// Gathers links into periods. A link that bounds a side must come after that side.
class PeriodFinder {
 public:
  PeriodFinder(const FileContext& file, MeshData& mesh)
      : file_(file), points_(mesh.vertices), periods_(mesh.periods) {
    for (const Point& p : points_) size_ = std::max(size_, length(minus(p, points_[0])));
  }

  void add(const ReadLink& link, Pairs pairs, bool is_anchored) {
    if (link.motion && !is_rigid(*link.motion))
      return file_.leave_out("{}, which stretches or mirrors", name_of(link.entities));
    const bool is_side = is_anchored || link.entities.dimension == 2;
    const std::optional<Period> motion = choose_motion(link, pairs, is_side);
    if (!motion) return;
    if (are_alike(*motion, {})) {
      if (is_side) file_.leave_out("{}, which moves nothing", name_of(link.entities));
      return;
    }
    Period::EntityLink entities = link.entities;
    const Period inverse = inverse_of(*motion);
    auto period = std::ranges::find_if(periods_, [&](const Period& known) {
      return are_alike(known, *motion) || are_alike(known, inverse);
    });
    if (period == periods_.end()) {
      if (!is_side && is_diagonal(*motion)) return;
      if (periods_.size() == max_periods)
        file_.fail("there are over {} periods, which is the limit", max_periods);
      period = periods_.insert(period, *motion);
    } else if (!are_alike(*period, *motion)) {
      std::swap(entities.source, entities.image);
      for (auto& [vertex, image] : pairs) std::swap(vertex, image);
    }
    if (!is_anchored) period->entities.push_back(entities);
    append(period->pairs, pairs);
  }

 private:
  [[nodiscard]] bool is_near(Point a, Point b) const {
    return length(minus(a, b)) <= motion_tolerance * size_;
  }

  /// Judged where the mesh is, which may be far from the origin.
  [[nodiscard]] bool are_alike(const Period& a, const Period& b) const {
    const auto is_close = [](double x, double y) { return std::abs(x - y) <= motion_tolerance; };
    return std::ranges::equal(a.rotation, b.rotation, is_close) &&
           is_near(moved(a, points_[0]), moved(b, points_[0]));
  }

  [[nodiscard]] bool fits(const Period& motion, const Pairs& pairs) const {
    return std::ranges::all_of(pairs, [&](const auto& pair) {
      return is_near(moved(motion, points_[pair[0]]), points_[pair[1]]);
    });
  }

  /// Whether it follows from the first three periods, as between the far edges of a box.
  [[nodiscard]] bool is_diagonal(const Period& motion) const {
    std::vector<Point> sums(1);
    for (const Period& period :
         std::span(periods_).first(std::min<std::size_t>(periods_.size(), 3))) {
      if (!are_alike(period, {period.shift})) continue;
      for (std::size_t i = 0, count = sums.size(); i < count; ++i) {
        sums.push_back(plus(sums[i], period.shift));
        sums.push_back(minus(sums[i], period.shift));
      }
    }
    return std::ranges::any_of(sums, [&](Point sum) { return are_alike(motion, {sum}); });
  }

  /// The nodes have the last word: Gmsh scales them on saving, but not the transforms.
  [[nodiscard]] std::optional<Period> choose_motion(const ReadLink& link, const Pairs& pairs,
                                                    bool is_side) const {
    if (pairs.empty() || (link.motion && fits(*link.motion, pairs))) return link.motion;
    for (const Period& known : periods_) {
      for (const Period& motion : {Period{known.shift, known.rotation}, inverse_of(known)}) {
        if (fits(motion, pairs)) return motion;
      }
    }
    if (is_side || !link.motion) {
      const Period shift{minus(points_[pairs[0][1]], points_[pairs[0][0]])};
      for (const Period& motion : {shift, rotation_between(pairs)}) {
        if (is_rigid(motion) && fits(motion, pairs)) return motion;
      }
    }
    // A `Mesh` names the place where the sides do not match.
    if (link.motion) return link.motion;
    if (is_side)
      file_.fail("{} has no transform, and no shift or rotation fits its nodes",
                 name_of(link.entities));
    file_.leave_out("{}, whose nodes give no shift or rotation", name_of(link.entities));
    return std::nullopt;
  }

  /// The motion that takes a large triangle of the nodes to its image. NaN if they lie on a line.
  [[nodiscard]] Period rotation_between(const Pairs& pairs) const {
    const auto arm = [&](const auto& pair, int side) {
      return minus(points_[pair[side]], points_[pairs[0][side]]);
    };
    const auto far =
        std::ranges::max(pairs, {}, [&](const auto& pair) { return length(arm(pair, 0)); });
    const auto wide = std::ranges::max(
        pairs, {}, [&](const auto& pair) { return length(cross(arm(far, 0), arm(pair, 0))); });
    const auto axes = [&](int side) {
      const Point x = unit(arm(far, side)), normal = cross(x, arm(wide, side));
      const Point z = unit(is_near(normal, {}) ? Point{} : normal);
      return std::array{x, cross(z, x), z};
    };
    const std::array from = axes(0), to = axes(1);
    Period motion;
    std::size_t next = 0;
    for (const auto row : {&Point::x, &Point::y, &Point::z}) {
      for (const auto column : {&Point::x, &Point::y, &Point::z}) {
        motion.rotation.at(next++) = to[0].*row * from[0].*column + to[1].*row * from[1].*column +
                                     to[2].*row * from[2].*column;
      }
    }
    motion.shift = minus(points_[pairs[0][1]], moved(motion, points_[pairs[0][0]]));
    return motion;
  }

  const FileContext& file_;
  const std::vector<Point>& points_;
  std::vector<Period>& periods_;
  double size_ = 0;
};

/// Drops the points of `Layout::anchors`, and returns their entities.
std::set<std::int64_t> drop_anchors(const Notes& notes, MeshBuilder& builder) {
  std::set<std::int64_t> anchors;
  for (const std::string_view note : notes.after("anchor")) {
    if (const auto entity = parse<std::int64_t>(note)) anchors.insert(*entity);
  }
  if (anchors.empty()) return anchors;
  std::vector<bool> keep;
  for (const Index position : builder.mesh().points.tags) {
    const Tag& tag = builder.tags().tags()[position];
    keep.push_back(!tag.groups.empty() || !anchors.contains(tag.entity));
  }
  keep_elements(builder.mesh(), 0, keep);
  return anchors;
}

}  // namespace

void read_links(Input& input, std::vector<ReadLink>& links) {
  const bool is_old = input.version() != 4;
  if (!is_old) input.begin_values();
  for (std::size_t i = is_old ? input.text_count(4, "link") : input.count(4, "link"); i > 0; --i) {
    links.push_back(read_link(input));
  }
}

void add_periods(const FileContext& file, std::vector<ReadLink> links, const NumberIndex& nodes,
                 const Notes& notes, MeshBuilder& builder) {
  MeshData& mesh = builder.mesh();
  if (links.empty() || mesh.vertices.empty()) return;
  if (std::erase_if(links, [](const ReadLink& link) { return link.entities.dimension == 3; }) > 0) {
    file.leave_out("the periodic links between volumes");
  }
  const std::set<std::int64_t> anchors = drop_anchors(notes, builder);
  const auto is_anchored = [&](const ReadLink& link) {
    return link.entities.dimension == 0 && anchors.contains(link.entities.image);
  };
  std::vector<std::reference_wrapper<ReadLink>> sorted(links.begin(), links.end());
  std::ranges::stable_sort(sorted, std::greater(), [&](const ReadLink& link) {
    return is_anchored(link) ? 2 : link.entities.dimension;
  });
  PeriodFinder finder(file, mesh);
  std::size_t absent = 0;
  for (const ReadLink& link : sorted) {
    Pairs pairs;
    for (const auto& [node, image] : link.nodes)
      pairs.push_back({nodes.find(node), nodes.find(image)});
    absent +=
        std::erase_if(pairs, [](const auto& pair) { return std::ranges::max(pair) == no_index; });
    finder.add(link, std::move(pairs), is_anchored(link));
  }
  if (absent > 0)
    file.leave_out("{} of nodes that the file lacks", counted(absent, "periodic pair"));
  for (Period& period : mesh.periods) sort_distinct(period.pairs);
}

}  // namespace tetrefine::io::gmsh
