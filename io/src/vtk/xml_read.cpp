#include <exception>

#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "common/text/text.hpp"
#include "formats.hpp"
#include "tetrefine/errors.hpp"
#include "vtk/grid.hpp"
#include "vtk/join.hpp"
#include "vtk/message_trap.hpp"
#include "vtk/xml_check.hpp"

namespace tetrefine::io {
namespace {

/// Checks the file after its XML is parsed and before any array is read.
template <typename Reader>
class CheckedReader : public Reader {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming)
  static CheckedReader* New() { VTK_STANDARD_NEW_BODY(CheckedReader); }

  void read(const FileContext& file, std::string_view kind) {
    file.require_readable();
    file_ = &file;
    this->SetFileName(file.path().c_str());
    const vtk::MessageTrap trap;
    try {
      trap.read(file, *this, kind);
    } catch (const InvalidInput&) {
      if (!fault_) throw;
    }
    if (fault_) std::rethrow_exception(fault_);
  }

  std::vector<vtkIdType> piece_starts() {
    std::vector<vtkIdType> starts{0};
    for (int piece = 0; piece + 1 < this->NumberOfPieces; ++piece) {
      starts.push_back(starts.back() + this->GetNumberOfPointsInPiece(piece));
    }
    return starts;
  }

 protected:
  // NOLINTNEXTLINE(readability-identifier-naming)
  void CreateXMLParser() override {
    if (this->XMLParser != nullptr) this->DestroyXMLParser();
    this->XMLParser = parser_ = vtk::XmlParser::New();
  }

  // NOLINTNEXTLINE(readability-identifier-naming)
  int ReadPrimaryElement(vtkXMLDataElement* data_set) override {
    try {
      vtk::check_data_set(*file_, *parser_, *data_set);
    } catch (...) {
      fault_ = std::current_exception();  // VTK would leak if it passed through
      return 0;
    }
    return Reader::ReadPrimaryElement(data_set);
  }

  /// When a read fails, VTK crashes if it was of strings, and leaks if it was of the cells' types.
  /// So those faults are only reported. An empty array's header is not checked, and so not read.
  // NOLINTNEXTLINE(readability-identifier-naming)
  int ReadArrayValues(vtkXMLDataElement* element, vtkIdType target, vtkAbstractArray* array,
                      vtkIdType start, vtkIdType count, vtkXMLReader::FieldType owner) override {
    if (count == 0) return 1;
    vtkStringArray* texts = vtkStringArray::SafeDownCast(array);
    if (texts != nullptr
            ? read_strings(*element, *texts, target, start, count)
            : Reader::ReadArrayValues(element, target, array, start, count, owner) != 0) {
      return 1;
    }
    const std::string name = array->GetName() == nullptr ? "" : array->GetName();
    if (array->IsNumeric() != 0 && name != "types") return 0;
    vtkErrorMacro("the array " << excerpt(name) << " is too short");
    return 1;
  }

 private:
  /// VTK's own way stores all the strings that it finds, also those past the end of the array.
  bool read_strings(vtkXMLDataElement& element, vtkStringArray& array, vtkIdType target,
                    vtkIdType start, vtkIdType count) {
    const auto found = parser_->strings(element, static_cast<std::size_t>(start + count));
    if (std::ssize(found) < start + count || target + count > array.GetNumberOfValues())
      return false;
    for (vtkIdType i = 0; i < count; ++i) array.SetValue(target + i, found[start + i].c_str());
    return true;
  }

  const FileContext* file_ = nullptr;
  vtk::XmlParser* parser_ = nullptr;
  std::exception_ptr fault_;
};

}  // namespace

vtk::GridFile vtk::read_xml_grid(const FileContext& file) {
  vtkNew<CheckedReader<vtkXMLUnstructuredGridReader>> reader;
  reader->read(file, "unstructured grid");
  return {file, reader->GetOutput(), reader->piece_starts()};
}

void require_vtk(const FileContext&) {}

MeshData read_vtk_xml(const FileContext& file, const ReadOptions& options) {
  return vtk::from_grid(file, *vtk::make_whole(vtk::read_xml_grid(file)), options);
}

PointCloud read_vtk_points(const FileContext& file, const PointOptions& options) {
  if (!options.columns.empty()) {
    file.warn("{} is ignored: the file names its coordinates", the_option("columns"));
  }
  vtkNew<CheckedReader<vtkXMLPolyDataReader>> reader;
  reader->read(file, "poly data set");
  vtkPolyData* data = reader->GetOutput();
  const auto cells = static_cast<std::size_t>(data->GetNumberOfCells() - data->GetNumberOfVerts());
  if (cells > 0) file.warn("took only the points, and left out {}", counted(cells, "cell"));
  return vtk::to_cloud(file, *data);
}

}  // namespace tetrefine::io
