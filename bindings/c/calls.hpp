#pragma once

// The frame of every call: exceptions become statuses, and handles are made whole or not at all.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "arguments.hpp"
#include "engine/part.hpp"

namespace tetrefine::c {

/// Notes the exception in flight as this thread's last error, and returns its status.
tetrefine_status record_failure() noexcept;

template <class Work>
tetrefine_status guarded(const Work& work) noexcept {
  try {
    work();
    return TETREFINE_OK;
  } catch (...) {
    return record_failure();
  }
}

inline const Context& engine_of(const tetrefine_context* context) {
  return required(context, "context")->engine;
}
inline const Mesh& engine_of(const tetrefine_mesh* mesh) { return required(mesh, "mesh")->engine; }
inline Mesh& engine_of(tetrefine_mesh* mesh) { return required(mesh, "mesh")->engine; }

/// For a call that all ranks make, if its mesh or its step is spread over any. Then even an
/// argument that is refused before the engine sees it fails on all of them.
class Together {
 public:
  Together() = default;
  explicit Together(const tetrefine_mesh* mesh)
      : backend_(mesh ? detail::Access::backend_of(mesh->engine) : nullptr) {}
  explicit Together(const tetrefine_step* step)
      : backend_(step ? detail::Access::backend_of(step->result.transfer) : nullptr) {}

  template <class Work>
  auto operator()(const Work& work) const {
    if (!backend_) return work();
    if constexpr (std::is_void_v<decltype(work())>) {
      backend_->fail_together(work);
    } else {
      std::optional<decltype(work())> result;
      backend_->fail_together([&] { result.emplace(work()); });
      return std::move(result).value();
    }
  }

 private:
  const detail::Spreadable* backend_ = nullptr;
};

template <class Work>
tetrefine_status guarded(Together together, const Work& work) noexcept {
  return guarded([&] { together(work); });
}

/// Stores a result that the caller may have declined.
template <class T, class Value>
void store(T* place, const Value& value) {
  if (place) *place = value;
}

/// A call that makes a handle of what `make` returns.
template <class Handle, class Make>
tetrefine_status produce(Together together, Handle** handle, const Make& make) noexcept {
  store(handle, nullptr);
  return guarded([&] {
    auto made = together([&] {
      if (!handle) throw InvalidInput("the place for the new handle is null");
      return make();
    });
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): `guarded` handles it.
    *handle = new Handle{std::move(made)};
  });
}
template <class Handle, class Make>
tetrefine_status produce(Handle** handle, const Make& make) noexcept {
  return produce(Together(), handle, make);
}

/// The caller may decline any.
template <std::size_t Count>
void hand_out(tetrefine_array** const (&places)[Count],
              const std::array<tetrefine_array, Count>& arrays) {
  std::array<std::unique_ptr<tetrefine_array>, Count> handles;
  for (std::size_t i = 0; i < Count; ++i) handles[i] = std::make_unique<tetrefine_array>(arrays[i]);
  for (std::size_t i = 0; i < Count; ++i) {
    if (places[i]) *places[i] = handles[i].release();
  }
}

/// A call that makes several arrays.
template <std::size_t Count, class Make>
tetrefine_status produce_arrays(tetrefine_array** const (&places)[Count],
                                const Make& make) noexcept {
  for (tetrefine_array** place : places) store(place, nullptr);
  return guarded([&] { hand_out(places, make()); });
}

/// The handle is allocated first, so that nothing can fail once the mesh has changed.
template <class Step>
tetrefine_status run_step(Together together, tetrefine_step** step, const Step& run) noexcept {
  store(step, nullptr);
  return guarded([&] {
    auto handle = std::make_unique<tetrefine_step>();
    handle->result.finish(together(run));
    if (step) *step = handle.release();
  });
}
template <class Step>
tetrefine_status run_step(tetrefine_step** step, const Step& run) noexcept {
  return run_step(Together(), step, run);
}

template <class... Values>
std::array<tetrefine_array, sizeof...(Values)> arrays_of(Values... values) {
  return {tetrefine_array(std::move(values))...};
}

}  // namespace tetrefine::c
