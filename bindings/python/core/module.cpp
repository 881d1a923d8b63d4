#include <exception>

#include "binding.hpp"

namespace tetrefine::python {
namespace {

/// Raises the class of that name in _errors.py.
template <class... Details>
void raise_as(const char* name, const Error& error, const Details&... details) {
  PyObject* errors = nullptr;
  call_python([&] { errors = PyImport_ImportModule("tetrefine._errors"); });
  if (!errors) return;
  const nb::object type = nb::steal(errors).attr(name);
  const nb::tuple arguments = nb::make_tuple(text_of(error.what()), details...);
  call_python([&] { PyErr_SetObject(type.ptr(), arguments.ptr()); });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidMesh& error) {
    raise_as("InvalidMesh", error, error.cells());
  } catch (const InvalidExpression& error) {
    raise_as("InvalidExpression", error);
  } catch (const InvalidInput& error) {
    raise_as("InvalidInput", error);
  } catch (const TooLarge& error) {
    raise_as("TooLarge", error, error.bytes_needed());
  } catch (const BackendError& error) {
    raise_as("BackendError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

void bind_module(nb::module_& module) {
  // A daemon thread may well hold a mesh at exit, and the library never prints.
  nb::set_leak_warnings(false);
  Py_AtExit(wait_for_daemon_threads);
  nb::register_exception_translator(translate);
  module.def("version", version);
  module.def(
      "keep_alive", [](nb::handle /*keeper*/, nb::handle /*kept*/) {}, nb::keep_alive<1, 2>());

  bind_block(module);
  bind_context(module);
  bind_data(module);
  bind_mesh(module);
  bind_steps(module);
}

}  // namespace
}  // namespace tetrefine::python

NB_MODULE(_core, module) { tetrefine::python::bind_module(module); }
