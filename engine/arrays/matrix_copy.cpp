#include "engine/arrays/matrix_copy.hpp"

#include <cstring>
#include <limits>

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

using detail::bytes_of;
using detail::is_dense;
using detail::is_real;

template <class Void>
HOST_DEVICE std::ptrdiff_t offset_of(const BasicMatrixView<Void>& view, size_t entry) {
  return static_cast<std::ptrdiff_t>(entry / view.columns) * view.row_stride +
         static_cast<std::ptrdiff_t>(entry % view.columns) * view.column_stride;
}

/// Calls `visit(value)` with a reference to an entry, in its own type.
template <class Void, class Visit>
DEVICE void visit_entry(const BasicMatrixView<Void>& view, size_t entry, Visit visit) {
  const std::ptrdiff_t offset = offset_of(view, entry);
  const auto visit_as = [&](auto sample) {
    using T = std::conditional_t<std::is_const_v<Void>, const decltype(sample), decltype(sample)>;
    visit(static_cast<T*>(view.data)[offset]);
  };
  switch (view.scalar) {
    case Scalar::uint8:
      return visit_as(std::uint8_t{});
    case Scalar::int32:
      return visit_as(std::int32_t{});
    case Scalar::uint32:
      return visit_as(std::uint32_t{});
    case Scalar::int64:
      return visit_as(std::int64_t{});
    case Scalar::uint64:
      return visit_as(std::uint64_t{});
    case Scalar::float32:
      return visit_as(float{});
    case Scalar::float64:
      return visit_as(double{});
  }
}

/// Returns whether the value fits.
template <class From, class To>
DEVICE bool convert_entry(From from, To& to, LargestIndex largest) {
  if constexpr (std::is_floating_point_v<To>) {
    to = static_cast<To>(from);
  } else if constexpr (std::is_integral_v<From>) {
    to = static_cast<To>(from);
    if constexpr (std::is_same_v<From, Index> && std::is_signed_v<To>) {
      if (from == no_index && largest == LargestIndex::is_minus_one) {
        to = -1;
        return true;
      }
    }
    return static_cast<From>(to) == from && (from > 0) == (to > 0);
  }
  return true;
}

/// Both are in the back end's memory. Returns the first row that does not fit, or `no_index`.
Index convert_entries(Device& device, const MatrixView& from, const MatrixSpan& to,
                      LargestIndex largest) {
  const bool may_not_fit = !is_real(to.scalar) && from.scalar != to.scalar;
  Buffer<Index> result = all_ones<Index>(device, may_not_fit ? 1 : 0);
  const Span<Index> first_misfit = result.span();
  for_each<Word>(device, "convert", from.rows * from.columns, [=] DEVICE(Word entry) {
    visit_entry(from, entry, [&](auto value) {
      visit_entry(to, entry, [&](auto& target) {
        if (convert_entry(value, target, largest)) return;
        atomic_min(first_misfit[0], std::min<Word>(entry / from.columns, no_index - 1));
      });
    });
  });
  return may_not_fit ? result.read(0) : no_index;
}

/// A dense matrix of the shape and type of `like`.
MatrixSpan dense_like(const MatrixView& like, void* data, Location location) {
  MatrixSpan span(static_cast<Byte*>(data), like.rows, like.columns, location);
  span.scalar = like.scalar;
  return span;
}

/// Between host matrices of one type, since only dense ones cross to the GPU.
void repack_on_host(const MatrixView& from, const MatrixSpan& to) {
  const auto size = static_cast<std::ptrdiff_t>(bytes_of(from.scalar));
  for (size_t entry = 0; entry < from.rows * from.columns; ++entry) {
    std::memcpy(static_cast<Byte*>(to.data) + size * offset_of(to, entry),
                static_cast<const Byte*>(from.data) + size * offset_of(from, entry), size);
  }
}

void upload_entries(Device& device, const MatrixView& from, void* dense) {
  const size_t bytes = bytes_of(from.scalar, from.rows, from.columns);
  if (is_dense(from)) return device.upload(dense, from.data, bytes);
  std::vector<Byte> packed = detail::host_vector<Byte>(bytes);
  repack_on_host(from, dense_like(from, packed.data(), Location::host));
  device.upload(dense, packed.data(), bytes);
}

void download_entries(Device& device, const void* dense, const MatrixSpan& to) {
  const size_t bytes = bytes_of(to.scalar, to.rows, to.columns);
  if (is_dense(to)) return device.download(to.data, dense, bytes);
  std::vector<Byte> packed = detail::host_vector<Byte>(bytes);
  device.download(packed.data(), dense, bytes);
  repack_on_host(dense_like(to, packed.data(), Location::host), to);
}

/// Room in the back end's memory for a host matrix.
struct Staged {
  Buffer<Byte> bytes;
  MatrixSpan span;

  Staged(Device& device, const MatrixView& like)
      : bytes(device, bytes_of(like.scalar, like.rows, like.columns)),
        span(dense_like(like, bytes.data(), own_location)) {}
};

}  // namespace

void check_address(const Device& device, const MatrixView& view, const std::string& name) {
  if (bytes_of(view.scalar, view.rows, view.columns) == 0) return;
  if (view.data == nullptr) throw InvalidInput(name + ": the address is null");
  if (reinterpret_cast<std::uintptr_t>(view.data) % bytes_of(view.scalar) != 0) {
    throw InvalidInput(name + ": the address is not aligned for its type of number");
  }
  device.check_location(view.data, view.location, name);
}

void copy_entries(Device& device, const MatrixView& from, const MatrixSpan& to,
                  const std::string& name, LargestIndex largest) {
  if (from.empty()) return;
  if (is_real(from.scalar) && !is_real(to.scalar)) {
    throw InvalidInput(name + ": real numbers where integers are needed");
  }
  const bool keeps_type = from.scalar == to.scalar;
  if (from.location != own_location) {
    if (keeps_type && to.location != own_location) {
      device.synchronize();
      return repack_on_host(from, to);
    }
    if (keeps_type && is_dense(to)) return upload_entries(device, from, to.data);
    Staged staged(device, from);
    upload_entries(device, from, staged.span.data);
    return copy_entries(device, staged.span, to, name, largest);
  }
  if (to.location != own_location) {
    if (keeps_type && is_dense(from)) return download_entries(device, from.data, to);
    Staged staged(device, to);
    copy_entries(device, from, staged.span, name, largest);
    return download_entries(device, staged.span.data, to);
  }
  if (keeps_type && is_dense(from) && is_dense(to)) {
    if (from.data == to.data) return;
    return device.copy(to.data, from.data, bytes_of(from.scalar, from.rows, from.columns));
  }
  if (const Index row = convert_entries(device, from, to, largest); row != no_index) {
    throw InvalidInput(name + ": row " + std::to_string(row) +
                       " holds an integer that is negative or too large for its use");
  }
}

void copy_for_caller(Device& device, const MatrixView& from, const MatrixSpan& to) {
  check_address(device, from, "the source");
  check_address(device, to, "the destination");
  if (from.empty() && to.empty()) return;
  if ((to.rows > 1 && to.row_stride == 0) || (to.columns > 1 && to.column_stride == 0)) {
    throw InvalidInput("the destination has a stride of 0, so its entries overlap");
  }
  const bool is_flat = to.columns == 1 && from.columns > 1 && to.rows % from.columns == 0;
  const MatrixSpan target = is_flat ? detail::folded(to, from.columns) : to;
  const MatrixView source =
      detail::with_columns(from, std::max<size_t>(target.columns, 1), "the source");
  if (source.rows != target.rows || target.empty()) {
    throw InvalidInput("the source has " + std::to_string(from.rows * from.columns) +
                       " values, but the destination " + std::to_string(to.rows * to.columns));
  }
  copy_entries(device, source, target, "the source", LargestIndex::is_minus_one);
  device.synchronize();
}

}  // namespace tetrefine::BACKEND
