#pragma once

// What the parts of `tetrefine._core` share. The module is private, and _core.pyi lists it.
//
// Every call into the engine runs without the GIL, and so does every destructor: both may wait for
// a context whose step is itself waiting for the GIL, to call back.

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "gil.hpp"
#include "tetrefine/tetrefine.hpp"

namespace tetrefine::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<GilReleased>;

template <class T, class... Others>
concept AnyOf = (std::is_same_v<T, Others> || ...);

/// Needs the GIL.
inline nb::object call_back(nb::handle callback, const auto&... arguments) {
  const nb::tuple packed = nb::make_tuple(arguments...);
  PyObject* answer = nullptr;
  call_python([&] { answer = PyObject_CallObject(callback.ptr(), packed.ptr()); });
  if (!answer) throw nb::python_error();
  return nb::steal(answer);
}

/// A message may quote a file or its name, which need not be UTF-8. Needs the GIL.
inline nb::object text_of(std::string_view message) {
  return nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
}

/// An object of the engine that Python owns.
template <class T>
class Held {
 public:
  explicit Held(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Held(Held&&) noexcept = default;
  ~Held() {
    if (!value_) return;
    if (!Py_IsInitialized()) {
      // Python is exiting, and a daemon thread may have stopped for good in the context's turn.
      [[maybe_unused]] const T* const left = value_.release();
    } else if (holds_gil()) {
      const GilReleased released;
      value_.reset();
    }
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T> value_;
};

/// A matrix on its way into the engine or out of it, with whatever keeps its memory alive.
struct Block : MatrixView {
  std::shared_ptr<const void> owner;

  /// Of a `Matrix`, an `Array` or a vector.
  template <class Values>
  static Block of(Values values) {
    const auto kept = std::make_shared<const Held<Values>>(std::move(values));
    return {MatrixView(**kept), kept};
  }
};

void bind_block(nb::module_& module);
void bind_context(nb::module_& module);
void bind_data(nb::module_& module);
void bind_mesh(nb::module_& module);
void bind_steps(nb::module_& module);

}  // namespace tetrefine::python
