#pragma once

#include "kernels/device/platform.hpp"

namespace tetrefine::BACKEND {

/// One value for each corner or face of a cell.
///
/// On the GPU an array that is indexed at run time moves from registers to memory, so there
/// the accessors select instead. With a constant index they cost nothing.
template <class T>
struct alignas(sizeof(T) == 4 ? 16 : alignof(T)) Four {
  T values[4];

  HOST_DEVICE T operator[](int i) const {
#ifdef __CUDA_ARCH__
    T value = values[0];
    if (i == 1) value = values[1];
    if (i == 2) value = values[2];
    if (i == 3) value = values[3];
    return value;
#else
    return values[i];
#endif
  }

  HOST_DEVICE void set(int i, const T& value) {
#ifdef __CUDA_ARCH__
    if (i == 0) values[0] = value;
    if (i == 1) values[1] = value;
    if (i == 2) values[2] = value;
    if (i == 3) values[3] = value;
#else
    values[i] = value;
#endif
  }

  /// A copy with one value replaced.
  [[nodiscard]] HOST_DEVICE Four with(int i, const T& value) const {
    Four copy = *this;
    copy.set(i, value);
    return copy;
  }

  /// Bit `i` tells whether value `i` is the given one.
  [[nodiscard]] HOST_DEVICE unsigned matches(T value) const {
    return (values[0] == value ? 1U : 0U) | (values[1] == value ? 2U : 0U) |
           (values[2] == value ? 4U : 0U) | (values[3] == value ? 8U : 0U);
  }

  [[nodiscard]] HOST_DEVICE bool contains(T value) const { return matches(value) != 0; }

  /// The position of a value that is there.
  [[nodiscard]] HOST_DEVICE int find(T value) const {
#ifdef __CUDACC__
    return values[0] == value ? 0 : values[1] == value ? 1 : values[2] == value ? 2 : 3;
#else
    // With no branch, which a CPU would guess wrong.
    return __builtin_ctz(matches(value) | 8U);
#endif
  }

  HOST_DEVICE friend bool operator==(const Four& a, const Four& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
  }
};

/// Corner `k` of a face. Face `f` is opposite corner `f`, and turns anticlockwise seen from
/// outside.
HOST_DEVICE inline int face_corner(int face, int k) {
  constexpr Word digits = 0x120'310'230'321;
  return static_cast<int>((digits >> (12 * face + 4 * k)) & 3);
}

/// End `k` of an edge. The edges are in VTK's order: 01, 12, 02, 03, 13, 23.
HOST_DEVICE inline int edge_corner(int edge, int k) {
  constexpr Word digits = 0x32'31'30'20'21'10;
  return static_cast<int>((digits >> (8 * edge + 4 * k)) & 3);
}

/// A set of corners, one bit each, stands for the vertex, edge, face or cell that they span.
using Corners = unsigned;
inline constexpr Corners all_corners = 0xF;

HOST_DEVICE inline Corners corners_of_face(int face) { return all_corners ^ (1U << face); }

HOST_DEVICE inline Corners corners_of_edge(int edge) {
  return (1U << edge_corner(edge, 0)) | (1U << edge_corner(edge, 1));
}

}  // namespace tetrefine::BACKEND
