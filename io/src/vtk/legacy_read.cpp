#include <new>
#include <string>
#include <utility>

#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkUnstructuredGridReader.h>

#include "common/line_ends.hpp"
#include "common/text.hpp"
#include "formats.hpp"
#include "tetrefine/errors.hpp"
#include "vtk/grid.hpp"
#include "vtk/legacy_check.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

/// VTK catches what this reader throws, and then reports a failure like any other.
class LegacyReader : public vtkUnstructuredGridReader {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming)
  static LegacyReader* New() { VTK_STANDARD_NEW_BODY(LegacyReader); }

  void read(const FileContext& file, const vtk::MessageTrap& trap) {
    try {
      trap.read(file, *this);
    } catch (const InvalidInput&) {
      if (!lacks_memory_) throw;
    }
    if (lacks_memory_) throw std::bad_alloc();
  }

  // NOLINTNEXTLINE(readability-identifier-naming)
  int ReadMeshSimple(const std::string& name, vtkDataObject* output) override {
    try {
      return vtkUnstructuredGridReader::ReadMeshSimple(name, output);
    } catch (const std::bad_alloc&) {
      lacks_memory_ = true;
      return 0;
    }
  }

 private:
  bool lacks_memory_ = false;
};

/// Checks the file. Returns its text if VTK must read that instead, and otherwise nothing.
std::string check_and_mend(const FileContext& file) {
  std::string bytes = file.read_all();
  const bool is_mended = mend_line_ends(bytes);
  const std::string_view text = without_byte_order_mark(bytes);
  vtk::check_legacy_file(file, text);
  if (!is_mended && text.size() == bytes.size()) return {};
  if (!std::in_range<int>(text.size())) {
    file.fail("from 2 GB on, VTK needs line feeds and no byte-order mark; save the file so");
  }
  return std::string(text);
}

vtkSmartPointer<vtkUnstructuredGrid> read_legacy_grid(const FileContext& file) {
  const std::string mended = check_and_mend(file);
  const vtk::MessageTrap trap;
  vtkNew<LegacyReader> reader;
  reader->SetFileName(file.path().c_str());
  if (!mended.empty()) {
    reader->SetInputString(mended);
    reader->ReadFromInputStringOn();
  }
  reader->ReadAllScalarsOn();
  reader->ReadAllColorScalarsOn();
  reader->ReadAllVectorsOn();
  reader->ReadAllNormalsOn();
  reader->ReadAllTensorsOn();
  reader->ReadAllTCoordsOn();
  reader->ReadAllFieldsOn();
  reader->read(file, trap);
  return reader->GetOutput();
}

}  // namespace

MeshData read_vtk_legacy(const FileContext& file, const ReadOptions& options) {
  return vtk::from_grid(file, *read_legacy_grid(file), options);
}

}  // namespace tetrefine::io
