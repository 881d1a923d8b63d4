#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/device/device.hpp"
#include "kernels/device/span.hpp"

namespace tetrefine::BACKEND {

/// Owns an array in a device's memory. New entries are not initialised.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Device& device, size_t size)
      : device_(&device),
        data_(static_cast<T*>(device.allocate(size * sizeof(T)))),
        size_(size),
        capacity_(size) {}
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) {
    device.upload(data_, values.data(), bytes());
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (device_ != nullptr) device_->release(data_, capacity_ * sizeof(T));
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t capacity() const { return capacity_; }
  [[nodiscard]] size_t bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] Span<T> span() { return {data_, size_}; }
  [[nodiscard]] Span<const T> view() const { return {data_, size_}; }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    Buffer larger(*device_, capacity);
    device_->copy(larger.data_, data_, bytes());
    larger.size_ = size_;
    swap(larger);
  }

  /// Keeps the entries. It allocates only to grow past the capacity.
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }

  void fill_bytes(Byte value) { device_->fill_bytes(data_, value, bytes()); }

  /// Waits for the device.
  [[nodiscard]] T read(size_t i) const {
    T value;
    device_->download(&value, data_ + i, sizeof(T));
    return value;
  }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values = detail::host_vector<T>(size_);
    if (size_ > 0) device_->download(values.data(), data_, bytes());
    return values;
  }

  [[nodiscard]] Buffer clone() const {
    return device_ == nullptr ? Buffer() : copy_of(*device_, view());
  }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Device* device_ = nullptr;
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

template <class T>
[[nodiscard]] Buffer<T> copy_of(Device& device, Span<const T> values) {
  Buffer<T> buffer(device, values.size());
  device.copy(buffer.data(), values.data(), buffer.bytes());
  return buffer;
}

/// A buffer of zeros.
template <class T>
[[nodiscard]] Buffer<T> zeros(Device& device, size_t size) {
  Buffer<T> buffer(device, size);
  buffer.fill_bytes(0);
  return buffer;
}

/// A buffer of an unsigned type's largest value, such as `no_index`.
template <class T>
[[nodiscard]] Buffer<T> all_ones(Device& device, size_t size) {
  Buffer<T> buffer(device, size);
  buffer.fill_bytes(0xFF);
  return buffer;
}

}  // namespace tetrefine::BACKEND
