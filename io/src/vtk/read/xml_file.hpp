#pragma once

#include <fstream>
#include <string>
#include <vector>

#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>

#include "common/files/limits.hpp"
#include "vtk/read/values.hpp"

namespace tetrefine::io::vtk {

using XmlElement = vtkXMLDataElement;
class XmlParser;

/// Empty if the element has none of that name.
[[nodiscard]] std::string attribute(XmlElement& element, const char* name);

/// VTK parses the XML and unpacks the arrays, once it is clear that the file can hold them. Its
/// readers of whole grids are not used: they trust every count, and crash on some short arrays.
class XmlFile {
 public:
  /// `type` names the element of the data set, such as "PolyData".
  XmlFile(const FileContext& file, const char* type);
  ~XmlFile();

  [[nodiscard]] XmlElement& data_set() const { return *data_set_; }

  /// Each gives the first values of an array, and throws if it has fewer.
  [[nodiscard]] Numbers numbers(XmlElement& array, StoredType type, std::size_t count);
  [[nodiscard]] Numbers bits(XmlElement& array, std::size_t count);
  [[nodiscard]] std::vector<std::string> strings(XmlElement& array, std::size_t count);

 private:
  Numbers parse_text(XmlElement& array, StoredType type, std::size_t count);
  std::size_t count_words(XmlElement& array);
  /// What a binary array unpacks to.
  std::size_t count_bytes(XmlElement& array);
  [[noreturn]] void refuse_short(XmlElement& array, std::size_t count) const;

  const FileContext& file_;
  std::size_t file_bytes_;
  Allowance allowance_;
  std::ifstream stream_;
  vtkSmartPointer<XmlParser> parser_;
  XmlElement* data_set_ = nullptr;
};

}  // namespace tetrefine::io::vtk
