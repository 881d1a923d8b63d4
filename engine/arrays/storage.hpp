#pragma once

// Results on their way from a back end to the caller.

#include <memory>

#include "engine/arrays/matrix_copy.hpp"
#include "engine/backend.hpp"
#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/attributes.hpp"

namespace tetrefine::BACKEND {

/// An object of the public API, which keeps its device alive.
template <class Interface>
class OnDevice : public Interface {
 public:
  explicit OnDevice(Device& device) : device_(device.shared_from_this()) {}

  void lock() const final { device_->lock(); }
  void unlock() const noexcept final { device_->unlock(); }

 protected:
  [[nodiscard]] Device& device() const { return *device_; }

 private:
  std::shared_ptr<Device> device_;
};

template <class T>
class SharedBuffer final : public detail::Storage {
 public:
  SharedBuffer(Device& device, Buffer<T> buffer)
      : device_(device.shared_from_this()), buffer_(std::move(buffer)) {}

  [[nodiscard]] Buffer<T>& buffer() { return buffer_; }
  [[nodiscard]] void* data() const override { return buffer_.data(); }
  [[nodiscard]] size_t bytes() const override { return buffer_.bytes(); }
  [[nodiscard]] Location location() const override { return own_location; }

  void copy_to_host(void* destination) const override {
    const std::lock_guard turn(*device_);
    device_->download(destination, data(), bytes());
  }

  void copy(const MatrixView& from, const MatrixSpan& to) const override {
    const std::lock_guard turn(*device_);
    copy_for_caller(*device_, from, to);
  }

 private:
  std::shared_ptr<Device> device_;
  mutable Buffer<T> buffer_;
};

/// Waits until the buffer has been written.
template <class T>
[[nodiscard]] std::shared_ptr<const SharedBuffer<T>> share(Device& device, Buffer<T> buffer) {
  device.synchronize();
  return std::make_shared<SharedBuffer<T>>(device, std::move(buffer));
}

template <class T>
[[nodiscard]] Array<T> publish(Device& device, Buffer<T> buffer) {
  return detail::Maker::make<Array<T>>(share(device, std::move(buffer)));
}

/// As a matrix of the given type.
template <class T>
[[nodiscard]] Matrix publish(Device& device, Buffer<T> buffer, size_t columns,
                             Scalar scalar = scalar_of<T>) {
  const size_t rows = buffer.size() / columns;
  if (scalar == scalar_of<T>)
    return detail::Maker::make<Matrix>(share(device, std::move(buffer)), scalar, rows, columns);
  auto result = detail::Maker::make<Matrix>(
      share(device, Buffer<Byte>(device, detail::bytes_of(scalar, rows, columns))), scalar, rows,
      columns);
  copy_entries(device, {buffer.data(), rows, columns, own_location}, result, "the result");
  device.synchronize();
  return result;
}

[[nodiscard]] inline Matrix publish(Device& device, Buffer<Tensor> tensors) {
  const size_t rows = tensors.size();
  return detail::Maker::make<Matrix>(share(device, std::move(tensors)), Scalar::float64, rows,
                                     size_t{6});
}

[[nodiscard]] inline Matrix publish(Device& device, DeviceField field, Scalar scalar) {
  return std::visit(
      [&](auto& values) { return publish(device, std::move(values), field.width, scalar); },
      field.values);
}

}  // namespace tetrefine::BACKEND
