#pragma once

#include <cassert>
#include <type_traits>

#include "kernels/device/platform.hpp"

namespace tetrefine::BACKEND {

/// A view of an array in the back end's memory, which kernels capture by value. Unlike with
/// `std::span`, nvcc refuses host code that reads an entry, which would crash only on a GPU.
template <class T>
class Span {
 public:
  Span() = default;
  HOST_DEVICE Span(T* data, size_t size) : data_(data), size_(size) {}
  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  HOST_DEVICE Span(Span<Mutable> other) : data_(other.data()), size_(other.size()) {}

  [[nodiscard]] HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] HOST_DEVICE size_t size() const { return size_; }
  [[nodiscard]] HOST_DEVICE bool empty() const { return size_ == 0; }
  [[nodiscard]] HOST_DEVICE T* begin() const { return data_; }
  [[nodiscard]] HOST_DEVICE T* end() const { return data_ + size_; }

  DEVICE T& operator[](size_t i) const {
    assert(i < size_);
    return data_[i];
  }

  [[nodiscard]] HOST_DEVICE Span subspan(size_t first, size_t count) const {
    assert(first + count <= size_);
    return {data_ + first, count};
  }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

/// The first of `count` positions at which `is_before` fails; it must hold for a prefix.
/// The standard library's searches compile for a GPU without a warning, and are wrong there.
template <class Predicate>
DEVICE size_t partition_point(size_t count, Predicate is_before) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = low + (count - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace tetrefine::BACKEND
