#pragma once

#include "common/files/file_context.hpp"
#include "common/records/sink.hpp"

namespace tetrefine::io::abaqus {

/// Writes `Provenance::deck` for the mesh as it is now.
/// @throws InvalidInput naming a card that would mean something else.
void write_deck(const FileContext& file, const MeshData& mesh, Sink& sink);

}  // namespace tetrefine::io::abaqus
