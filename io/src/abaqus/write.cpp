// A mesh and its sets alone, as one flat file to include in a deck.

#include <numeric>
#include <set>

#include "abaqus/deck.hpp"
#include "abaqus/listing.hpp"
#include "abaqus/write_deck.hpp"
#include "common/mesh/periods.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace abaqus {
namespace {

class MeshWriter {
 public:
  MeshWriter(const FileContext& file, const MeshData& mesh, Sink& sink)
      : file_(file), mesh_(mesh), sink_(sink), listing_(file, mesh, find_sets(file, mesh)) {}

  void write() {
    write_heading();
    std::vector<Index> nodes(mesh_.vertices.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    listing_.write_nodes(sink_, nodes, mesh_.vertices);
    sink_.write(period_notes(mesh_, note_prefix, ", "));
    for (const Listing::Run& run : listing_.runs) write_elements(run);
    for (const OutputSet& set : listing_.sets.element_sets) write_element_set(set);
    for (const OutputSet& set : listing_.sets.node_sets) {
      sink_.print("{}*NSET, NSET={}{}\n", origin_notes(set), set.label,
                  listing_.is_unsorted(set, true) ? ", UNSORTED" : "");
      write_numbers(listing_.nodes_of(set, true));
    }
    write_nodes_of_surfaces();
    for (const OutputSet& set : listing_.sets.surfaces) write_surface(set);
    for (const OutputSet& set : listing_.sets.node_surfaces) {
      sink_.print("{}*SURFACE, TYPE=NODE, NAME={}\n", origin_notes(set), set.label);
      write_numbers(listing_.nodes_of(set), 1);
    }
    listing_.warn_of_losses();
  }

 private:
  /// A mesh has no place for a deck's heading and comments, so a deck that it replaces hands them
  /// on.
  void write_heading() {
    sink_.write("*HEADING\n");
    if (!was_read(file_.path(), mesh_.provenance) || !file_.can_be_read_twice())
      return sink_.write("Mesh written by tetrefine\n");
    const FileContext quiet(file_.path());
    Allowance allowance(quiet, 0);
    const DeckText replaced(quiet, allowance);
    if (replaced.heading().empty()) sink_.write("Mesh written by tetrefine\n");
    for (const Passage& line : replaced.heading()) sink_.print("{}\n", line.text);
    for (const Passage& line : replaced.comments()) sink_.print("{}\n", line.text);
  }

  void write_numbers(const std::vector<Index>& nodes, std::size_t per_line = items_per_line) {
    std::vector<std::int64_t> numbers;
    numbers.reserve(nodes.size());
    for (const Index node : nodes) numbers.push_back(listing_.node_number(node));
    sink_.write(lines_of(numbers, per_line));
  }

  void write_elements(const Listing::Run& run) {
    std::string_view type = run.type;
    if (!listing_.has_own_order(run)) {
      type = listing_.plain_type(run.block).name;
      file_.warn("the elements of type {} have another order now, and are written as {}",
                 printable(run.type), type);
    }
    sink_.print("*ELEMENT, TYPE={}\n", printable(type));
    for (const Index index : run.elements) listing_.write_element(sink_, {run.block, index});
  }

  void write_element_set(const OutputSet& set) {
    std::vector<std::int64_t> numbers;
    for (const ListedElement element : listing_.elements_of(set))
      numbers.push_back(listing_.number_of(element));
    sink_.print("{}*ELSET, ELSET={}{}\n", origin_notes(set), set.label,
                listing_.is_unsorted(set, false) ? ", UNSORTED" : "");
    sink_.write(lines_of(numbers));
  }

  /// Supports and point loads take node sets, not surfaces.
  void write_nodes_of_surfaces() {
    std::set<std::string> taken;
    for (const OutputSet& set : listing_.sets.node_sets)
      taken.insert(upper_case(as_label(set.label)));
    for (const OutputSet& set : listing_.sets.surfaces) {
      if (taken.contains(upper_case(as_label(set.label)))) continue;
      sink_.print("{}{}\n*NSET, NSET={}\n", note_prefix, surface_nodes_note, set.label);
      write_numbers(listing_.nodes_of(set));
    }
  }

  void write_surface(const OutputSet& set) {
    const std::vector<ListedFace> faces = listing_.faces_of(set);
    if (faces.empty()) return;
    sink_.print("{}*SURFACE, TYPE=ELEMENT, NAME={}\n", origin_notes(set), set.label);
    for (const auto& [element, label] : faces)
      sink_.print("{}, {}\n", listing_.number_of(element), label);
  }

  const FileContext& file_;
  const MeshData& mesh_;
  Sink& sink_;
  Listing listing_;
};

}  // namespace
}  // namespace abaqus

std::vector<OutputFile> stage_abaqus(const FileContext& file, const MeshData& mesh,
                                     const WriteOptions&) {
  std::vector<OutputFile> outputs;
  Sink sink(outputs.emplace_back(file.path()));
  if (mesh.provenance.deck != nullptr) {
    abaqus::write_deck(file, mesh, sink);
  } else {
    abaqus::MeshWriter(file, mesh, sink).write();
  }
  sink.flush();
  return outputs;
}

}  // namespace tetrefine::io
