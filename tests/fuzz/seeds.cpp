// Writes the seeds that come from our own writers into FOLDER/TARGET/.

#include <fstream>

#include "tests/fuzz/targets.hpp"
#include "tests/io/written_variants.hpp"

namespace tetrefine::fuzz {
namespace {

namespace fs = std::filesystem;

void write_seed(const fs::path& folder, const io::Variant& variant, const MeshData& mesh,
                const std::string& name) {
  const fs::path stem = folder / name;
  fs::create_directories(folder);
  io::write_mesh(stem.string() + variant.extensions.front(), mesh, variant.options);
  std::ofstream seed(stem, std::ios::binary);
  for (const std::string& extension : variant.extensions) {
    const fs::path part = stem.string() + extension;
    if (!fs::exists(part)) break;
    if (&extension != &variant.extensions.front()) seed << file_break;
    seed << std::ifstream(part, std::ios::binary).rdbuf();
    fs::remove(part);
  }
}

}  // namespace
}  // namespace tetrefine::fuzz

int main(int count, char** arguments) {
  using namespace tetrefine;
  fuzz::require(count == 2, "the only argument is a folder");
  std::vector<io::Variant> variants = io::written_variants();
  variants.push_back({"su2", "su2", {".su2"}});
  variants.push_back({"exodus", "exodus", {".exo"}});
  variants.push_back({"cgns", "cgns", {".cgns"}});
  variants.push_back({"xdmf", "xdmf", {".xdmf"}, {.ascii = true}});
  for (const io::Variant& variant : variants) {
    const auto folder = std::filesystem::path(arguments[1]) / variant.format;
    fuzz::write_seed(folder, variant, io::sample_mesh(1), variant.name + "_linear");
    if (variant.format != "su2")
      fuzz::write_seed(folder, variant, io::sample_mesh(2), variant.name + "_quadratic");
    if (variant.format != "tetgen")
      fuzz::write_seed(folder, variant, io::hybrid_mesh(), variant.name + "_hybrid");
    fuzz::write_seed(folder, variant, shapes::kuhn(2), variant.name + "_cube");
  }
}
