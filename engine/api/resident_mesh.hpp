#pragma once

#include "engine/backend.hpp"
#include "engine/exchange/exchange.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] std::unique_ptr<detail::MeshBackend> make_resident(WholeMesh mesh);

}  // namespace tetrefine::BACKEND
