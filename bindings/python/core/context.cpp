#include <bit>
#include <cstdint>

#include "keywords.hpp"
#include "records.hpp"

namespace tetrefine::python {
namespace {

Held<Context> make_context(Keywords keywords, std::optional<std::uintptr_t> stream) {
  auto options = read_options<ContextOptions>(keywords);
  if (stream) options.stream = std::bit_cast<Stream>(*stream);
  const GilReleased released;
  return Held(Context(options));
}

/// `to` is an array that Python has just made, and so one that may be written to.
void copy(const Context& context, const MatrixView& from, const MatrixView& to) {
  context.copy(from, std::bit_cast<MatrixSpan>(to));
}

}  // namespace

void bind_context(nb::module_& module) {
  nb::enum_<Backend>(module, "Backend").value("cpu", Backend::cpu).value("cuda", Backend::cuda);
  module.def("why_unavailable", why_unavailable, WithoutGil());

  Class<Context> context{{module, "Context"}};
  context.type.def_static("make", make_context);
  context.def("description", &Context::description);
  context.def("gpu", &Context::gpu);
  context.def("stream", [](Context& self) { return std::bit_cast<std::uintptr_t>(self.stream()); });
  context.def<MatrixView, MatrixView>("copy", copy);
  context.def<MatrixView, MatrixView>("statistics_by_key", &Context::statistics_by_key);
  context.def("memory_use", &Context::memory_use);
  context.def("start_profile", &Context::start_profile);
  context.def("stop_profile", &Context::stop_profile);
}

}  // namespace tetrefine::python
