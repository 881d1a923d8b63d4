#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>

namespace tetrefine::io::vtk {

/// VTK's parser, with limits on the tree that it builds, and with a look into arrays before VTK
/// makes room for them.
class XmlParser : public vtkXMLDataParser {
 public:
  static XmlParser* New();

  [[nodiscard]] static bool is_text(vtkXMLDataElement& array);

  /// The size that the header of a compressed array gives. Nothing if the header is damaged.
  [[nodiscard]] std::optional<double> unpacked_bytes(vtkXMLDataElement& array,
                                                     std::uint64_t file_bytes);
  /// Nothing if the array ends before that place. The type is one of VTK's numbers.
  [[nodiscard]] std::optional<double> value_at(vtkXMLDataElement& array, int type,
                                               std::uint64_t place);
  /// A value of a text array as it is spelled. Empty if the array ends before that place.
  [[nodiscard]] std::string word_at(vtkXMLDataElement& array, std::uint64_t place);
  /// The first strings of an array; fewer than `count` if it ends before.
  [[nodiscard]] std::vector<std::string> strings(vtkXMLDataElement& array, std::size_t count);

 protected:
  void StartElement(const char* name, const char** attributes) override;
  void EndElement(const char* name) override;

 private:
  vtkInputStream& seek(vtkXMLDataElement& array);
  std::optional<std::uint64_t> read_header_word(vtkInputStream& stream);

  int depth_ = 0;
};

}  // namespace tetrefine::io::vtk
