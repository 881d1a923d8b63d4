#include <array>
#include <cstdint>

#include <nanobind/ndarray.h>

#include "binding.hpp"

namespace tetrefine::python {
namespace {

using Tensor = nb::ndarray<nb::ro, nb::ndim<2>>;

struct ScalarType {
  Scalar scalar;
  nb::dlpack::dtype dtype;
  const char* name;
};

template <class T>
constexpr ScalarType scalar_type(const char* name) {
  return {scalar_of<T>, nb::dtype<T>(), name};
}

constexpr std::array scalar_types{
    scalar_type<std::uint8_t>("uint8"), scalar_type<bool>("bool"),
    scalar_type<std::int32_t>("int32"), scalar_type<std::uint32_t>("uint32"),
    scalar_type<std::int64_t>("int64"), scalar_type<std::uint64_t>("uint64"),
    scalar_type<float>("float32"),      scalar_type<double>("float64"),
};

Scalar scalar_in(const Tensor& tensor) {
  for (const ScalarType& type : scalar_types) {
    if (type.dtype == tensor.dtype()) return type.scalar;
  }
  throw InvalidInput("the engine cannot read an array of this type");
}

const char* dtype_of(const MatrixView& view) {
  for (const ScalarType& type : scalar_types) {
    if (type.scalar == view.scalar) return type.name;
  }
  throw Error("a result has a type that Python does not know");
}

Block borrow(const Tensor& tensor) {
  MatrixView view;
  view.data = tensor.data();
  view.scalar = scalar_in(tensor);
  view.rows = tensor.shape(0);
  view.columns = tensor.shape(1);
  // Libraries give any stride to an axis that is never stepped along.
  view.row_stride = view.rows > 1 ? tensor.stride(0) : static_cast<std::int64_t>(view.columns);
  view.column_stride = view.columns > 1 ? tensor.stride(1) : 1;
  view.location =
      tensor.device_type() == nb::device::cpu::value ? Location::host : Location::device;
  return {view, std::make_shared<const Tensor>(tensor)};
}

}  // namespace

void bind_block(nb::module_& module) {
  nb::class_<MatrixView>(module, "View")
      .def(nb::init<>())
      .def_ro("rows", &MatrixView::rows)
      .def_ro("columns", &MatrixView::columns)
      .def_prop_ro("dtype", dtype_of);
  nb::class_<Block, MatrixView>(module, "Block").def_static("borrow", borrow);
}

}  // namespace tetrefine::python
