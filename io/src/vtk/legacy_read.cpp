#include <limits>
#include <locale>
#include <new>
#include <string>
#include <utility>

#include <vtkCommand.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkUnstructuredGridReader.h>

#include "common/files/line_ends.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "tetrefine/errors.hpp"
#include "vtk/grid.hpp"
#include "vtk/join.hpp"
#include "vtk/legacy_check.hpp"
#include "vtk/message_trap.hpp"

namespace tetrefine::io {
namespace {

/// Lets a stream read "nan" and "inf", which VTK writes but not every release reads.
class AnyReal : public std::num_get<char> {
 protected:
  using num_get::do_get;
  iter_type do_get(iter_type next, iter_type end, std::ios_base& stream,
                   std::ios_base::iostate& state, float& value) const override {
    return get_real(next, end, stream, state, value);
  }
  iter_type do_get(iter_type next, iter_type end, std::ios_base& stream,
                   std::ios_base::iostate& state, double& value) const override {
    return get_real(next, end, stream, state, value);
  }

 private:
  /// The word has been checked, so its first letter tells what it is.
  template <typename Real>
  iter_type get_real(iter_type next, iter_type end, std::ios_base& stream,
                     std::ios_base::iostate& state, Real& value) const {
    const auto is_at = [&](std::string_view letters) {
      return next != end && letters.find(*next) != std::string_view::npos;
    };
    const bool is_negative = is_at("-");
    if (is_at("+-")) ++next;
    if (is_at("nNiI")) {
      using Limits = std::numeric_limits<Real>;
      value = is_at("nN") ? Limits::quiet_NaN() : Limits::infinity();
      while (next != end && !is_space(*next)) ++next;
    } else {
      next = num_get::do_get(next, end, stream, state, value);
    }
    if (is_negative) value = -value;
    return next;
  }
};

/// VTK catches what this reader throws, and then reports a failure like any other.
class LegacyReader : public vtkUnstructuredGridReader {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming)
  static LegacyReader* New() { VTK_STANDARD_NEW_BODY(LegacyReader); }

  void read(const FileContext& file, const vtk::MessageTrap& trap) {
    // VTK opens the stream itself, and reports progress once it has read the header.
    AddObserver(vtkCommand::ProgressEvent, this, &LegacyReader::allow_any_real);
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
  void allow_any_real() {
    if (GetIStream() != nullptr) GetIStream()->imbue(locale_);
  }

  std::locale locale_{std::locale::classic(), new AnyReal};
  bool lacks_memory_ = false;
};

/// Checks the file. Returns its text if VTK must read that instead, and otherwise nothing.
std::string check_and_mend(const FileContext& file) {
  std::string bytes = file.read_all();
  const bool is_mended = mend_line_ends(bytes);
  const std::string_view text = without_byte_order_mark(bytes);
  const std::vector<vtk::Respelling> respellings = vtk::check_legacy_file(file, text);
  if (!is_mended && text.size() == bytes.size() && respellings.empty()) return {};
  std::string mended;
  const char* next = text.data();
  for (const auto& [found, wanted] : respellings) {
    mended.append(next, found.data()).append(wanted);
    next = found.data() + found.size();
  }
  mended.append(next, text.data() + text.size());
  if (!std::in_range<int>(mended.size())) {
    file.fail(
        "from 2 GB on, VTK needs line feeds, no byte-order mark and its own names for types; save "
        "the mesh as .vtu");
  }
  return mended;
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
  return vtk::from_grid(file, *vtk::make_whole({file, read_legacy_grid(file)}), options);
}

}  // namespace tetrefine::io
