#pragma once

// Results, which live in a context's memory: on the GPU with the CUDA back end. Copies share the
// values, which may outlive the mesh and the context. They are freed in the order of its stream.

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "tetrefine/huge_pages.hpp"
#include "tetrefine/matrix_view.hpp"

namespace tetrefine {

namespace detail {

/// @throws TooLarge
template <class T>
[[nodiscard]] std::vector<T> host_vector(std::size_t size) {
  try {
    std::vector<T> values;
    resize_in_huge_pages(values, size);
    return values;
  } catch (const std::bad_alloc&) {
    throw TooLarge::on_host(
        "out of memory on the host: " + std::to_string(size * sizeof(T)) + " bytes more are needed",
        size * sizeof(T));
  }
}

/// Bytes that a back end owns.
class Storage {
 public:
  virtual ~Storage() = default;
  [[nodiscard]] virtual void* data() const = 0;
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  [[nodiscard]] virtual Location location() const = 0;
  virtual void copy_to_host(void* destination) const = 0;
  /// See `Context::copy`.
  virtual void copy(const MatrixView& from, const MatrixSpan& to) const = 0;
};

/// Lets the back ends call the private constructors of their results.
struct Maker {
  template <class Result, class... Arguments>
  [[nodiscard]] static Result make(Arguments... arguments) {
    return Result(std::move(arguments)...);
  }
};

}  // namespace detail

/// A read-only array. One of numbers converts to a `MatrixView`.
template <class T>
class Array {
 public:
  Array() = default;

  [[nodiscard]] std::size_t size() const { return storage_ ? storage_->bytes() / sizeof(T) : 0; }
  [[nodiscard]] const T* data() const {
    return storage_ ? static_cast<const T*>(storage_->data()) : nullptr;
  }
  [[nodiscard]] Location location() const {
    return storage_ ? storage_->location() : Location::host;
  }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values = detail::host_vector<T>(size());
    if (!values.empty()) storage_->copy_to_host(values.data());
    return values;
  }

 private:
  friend detail::Maker;
  explicit Array(std::shared_ptr<const detail::Storage> storage) : storage_(std::move(storage)) {}

  std::shared_ptr<const detail::Storage> storage_;
};

/// A matrix whose rows follow each other with no gaps. The caller's kernels may write to it.
class Matrix {
 public:
  Matrix() = default;

  [[nodiscard]] Scalar scalar() const { return scalar_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }

  template <class Void>
  operator BasicMatrixView<Void>() const {
    BasicMatrixView<Void> view(static_cast<double*>(storage_ ? storage_->data() : nullptr), rows_,
                               columns_, storage_ ? storage_->location() : Location::host);
    view.scalar = scalar_;
    return view;
  }

  /// @throws InvalidInput if the entries are of another type.
  template <Number T>
  [[nodiscard]] T* entries() const {
    return MatrixSpan(*this).entries<T>();
  }

  /// See `Context::copy`.
  void copy_to(const MatrixSpan& destination) const {
    if (storage_) storage_->copy(*this, destination);
  }

  /// The entries as `T`, row after row.
  template <Number T = double>
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values = detail::host_vector<T>(rows_ * columns_);
    copy_to({values.data(), rows_, columns_});
    return values;
  }

 private:
  friend detail::Maker;
  Matrix(std::shared_ptr<const detail::Storage> storage, Scalar scalar, std::size_t rows,
         std::size_t columns)
      : storage_(std::move(storage)), scalar_(scalar), rows_(rows), columns_(columns) {}

  std::shared_ptr<const detail::Storage> storage_;
  Scalar scalar_ = Scalar::float64;
  std::size_t rows_ = 0;
  std::size_t columns_ = 1;
};

}  // namespace tetrefine
