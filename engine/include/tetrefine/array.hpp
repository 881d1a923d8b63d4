#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace tetrefine {

enum class Location { host, device };

/// A caller's array, lent for the length of a call.
template <class T>
struct ArrayView {
  const T* data = nullptr;
  std::size_t size = 0;
  Location location = Location::host;

  ArrayView() = default;
  ArrayView(const T* first, std::size_t count, Location where = Location::host)
      : data(first), size(count), location(where) {}
  ArrayView(const std::vector<T>& values) : data(values.data()), size(values.size()) {}
};

namespace detail {

/// Bytes that a back end owns.
class Storage {
 public:
  virtual ~Storage() = default;
  [[nodiscard]] virtual const void* data() const = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual Location location() const = 0;
  virtual void copy_to_host(void* destination) const = 0;
};

}  // namespace detail

/// A read-only array in a context's memory. Copies share it, and it may outlive the context.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::shared_ptr<const detail::Storage> storage) : storage_(std::move(storage)) {}

  [[nodiscard]] std::size_t size() const { return storage_ ? storage_->bytes() / sizeof(T) : 0; }

  [[nodiscard]] ArrayView<T> view() const {
    if (!storage_) return {};
    return {static_cast<const T*>(storage_->data()), size(), storage_->location()};
  }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size());
    if (!values.empty()) storage_->copy_to_host(values.data());
    return values;
  }

 private:
  std::shared_ptr<const detail::Storage> storage_;
};

}  // namespace tetrefine
