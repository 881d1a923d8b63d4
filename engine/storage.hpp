#pragma once

// Arrays on their way between the caller and a back end.

#include <memory>

#include "kernels/parallel/buffer.hpp"
#include "tetrefine/array.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

inline constexpr Location own_location = is_cuda ? Location::device : Location::host;

/// A buffer that keeps its device alive.
template <class T>
class SharedBuffer final : public detail::Storage {
 public:
  SharedBuffer(Device& device, Buffer<T> buffer)
      : device_(device.shared_from_this()), buffer_(std::move(buffer)) {}

  [[nodiscard]] const Buffer<T>& buffer() const { return buffer_; }
  [[nodiscard]] const void* data() const override { return buffer_.data(); }
  [[nodiscard]] size_t bytes() const override { return buffer_.bytes(); }
  [[nodiscard]] Location location() const override { return own_location; }
  void copy_to_host(void* destination) const override {
    device_->download(destination, data(), bytes());
  }

 private:
  std::shared_ptr<Device> device_;
  Buffer<T> buffer_;
};

template <class T>
[[nodiscard]] Array<T> publish(Device& device, Buffer<T> buffer) {
  device.synchronize();
  return Array<T>(std::make_shared<SharedBuffer<T>>(device, std::move(buffer)));
}

/// A caller's array where kernels can read it: as it is if it is there already, or else a copy.
template <class T>
class Borrowed {
 public:
  Borrowed(Device& device, ArrayView<T> array) : view_(array.data, array.size) {
    if (array.location == own_location) return;
    if (array.location == Location::device) {
      throw InvalidInput("the CPU back end cannot read an array on the GPU");
    }
    copy_ = {device, array.size};
    device.upload(copy_.data(), array.data, copy_.bytes());
    view_ = copy_.view();
  }

  [[nodiscard]] Span<const T> view() const { return view_; }

 private:
  Buffer<T> copy_;
  Span<const T> view_;
};

}  // namespace tetrefine::BACKEND
