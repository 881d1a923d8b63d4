#pragma once

#include "engine/exchange/exchange.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] std::unique_ptr<detail::PartBackend> make_resident(WholeMesh mesh);

}  // namespace tetrefine::BACKEND
