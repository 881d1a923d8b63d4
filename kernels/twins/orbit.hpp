#pragma once

#include "kernels/twins/twins.hpp"

namespace tetrefine::BACKEND {

/// A vertex, an edge or a face, and then all its twins: up to 4 of a periodic edge, and 8 of a
/// corner.
class Orbit {
 public:
  struct Member {
    /// In the order of the first member's.
    Simplex vertices;
    Index cell;
    /// The member that it is the image of, and by what.
    int source;
    Index motion;
  };

  DEVICE OUT_OF_LINE Orbit(const TwinsView& twins, Simplex vertices, Index cell) : twins_(twins) {
    members_[0] = {vertices, cell, 0, 0};
    for (int k = 0; k < size_ && vertices[0] != no_index && vertices[3] == no_index; ++k) {
      const Simplex own = members_[k].vertices;
      for (Index i = twins.starts[own[0]]; i < twins.starts[own[0] + 1]; ++i) {
        const TwinFace& face = twins.faces[twins.places[i] / 6];
        Simplex image = own;
        for (int j = 0; j < vertex_count_of(own); ++j) image.set(j, face.image_of(own[j]));
        if (image.matches(no_index) == own.matches(no_index))
          add({image, face.other_cell, k, face.motion});
      }
    }
  }

  [[nodiscard]] DEVICE int size() const { return size_; }
  DEVICE const Member& operator[](int k) const { return members_[k]; }
  /// If not, it has too many twins, or is its own the other way round, and must stay as it is.
  [[nodiscard]] DEVICE bool is_whole() const { return is_whole_; }
  /// Whether a rotation keeps it in place.
  [[nodiscard]] DEVICE bool is_on_axis() const { return is_on_axis_; }

  /// For a point near the first member. As an offset from a vertex, it stays in that one's planes,
  /// however the input was rounded. One that `is_given` may be given for the twin too, so it is
  /// moved as a whole, but for the coordinates that it shares with the vertex.
  [[nodiscard]] DEVICE Point image_of(int k, const Point& point, bool is_given = false) const {
    const Point from = twins_.points[members_[0].vertices[0]];
    const Point to = twins_.points[members_[k].vertices[0]];
    Word path = 0;
    for (int at = k; at > 0; at = members_[at].source) path = capacity * path + at;
    Point offset = point - from;
    Point moved = point;
    for (; path != 0; path /= capacity) {
      const Motion& motion = twins_.motions[members_[path % capacity].motion];
      offset = motion.turn(offset);
      moved = motion(moved);
    }
    if (from == to && moved == point) return point;
    if (!is_given) return to + offset;
    return {offset.x == 0 ? to.x : moved.x, offset.y == 0 ? to.y : moved.y,
            offset.z == 0 ? to.z : moved.z};
  }

 private:
  static constexpr int capacity = 16;

  DEVICE void add(const Member& member) {
    for (int k = 0; k < size_; ++k) {
      if (!(sorted(members_[k].vertices) == sorted(member.vertices))) continue;
      is_whole_ = is_whole_ && members_[k].vertices == member.vertices;
      is_on_axis_ = is_on_axis_ || (k == member.source && member.motion > 0);
      return;
    }
    if (size_ == capacity) is_whole_ = false;
    if (size_ < capacity) members_[size_++] = member;
  }

  const TwinsView& twins_;
  Member members_[capacity];
  int size_ = 1;
  bool is_whole_ = true;
  bool is_on_axis_ = false;
};

}  // namespace tetrefine::BACKEND
