#include "vtk/xml_parser.hpp"

#include <array>
#include <iterator>
#include <string_view>
#include <utility>

#include <vtkInputStream.h>
#include <vtkObjectFactory.h>

#include "common/text/text.hpp"

namespace tetrefine::io::vtk {
namespace {

/// VTK frees its tree by recursion, and looks through all of an element's attributes to add one.
constexpr int max_xml_depth = 64;
constexpr int max_attributes = 4096;

/// Nothing for an array whose values are inline.
std::optional<vtkTypeInt64> appended_offset(vtkXMLDataElement& array) {
  if (array.GetAttribute("offset") == nullptr) return std::nullopt;
  vtkTypeInt64 offset = 0;
  array.GetScalarAttribute("offset", offset);
  return offset;
}

}  // namespace

XmlParser* XmlParser::New() { VTK_STANDARD_NEW_BODY(XmlParser); }

void XmlParser::StartElement(const char* name, const char** attributes) {
  if (++depth_ > max_xml_depth) {
    if (depth_ == max_xml_depth + 1)
      vtkErrorMacro("elements nest more than " << max_xml_depth << " deep");
    return;
  }
  int count = 0;
  while (attributes[2 * count] != nullptr) ++count;
  if (count > max_attributes) {
    vtkErrorMacro("an element has more than " << max_attributes << " attributes");
    attributes += 2 * count;
  }
  vtkXMLDataParser::StartElement(name, attributes);
}

void XmlParser::EndElement(const char* name) {
  if (depth_-- <= max_xml_depth) vtkXMLDataParser::EndElement(name);
}

bool XmlParser::is_text(vtkXMLDataElement& array) {
  const char* format = array.GetAttribute("format");
  return !appended_offset(array) && (format == nullptr || std::string_view(format) != "binary");
}

vtkInputStream& XmlParser::seek(vtkXMLDataElement& array) {
  const std::optional<vtkTypeInt64> offset = appended_offset(array);
  offset ? SeekG(AppendedDataPosition + *offset) : SeekInlineDataPosition(&array);
  vtkInputStream& stream = offset ? *AppendedDataStream : *InlineDataStream;
  stream.SetStream(Stream);
  return stream;
}

std::optional<std::uint64_t> XmlParser::read_header_word(vtkInputStream& stream) {
  const auto read = [&](auto word) -> std::optional<std::uint64_t> {
    if (stream.Read(&word, sizeof word) != sizeof word) return std::nullopt;
    PerformByteSwap(&word, 1, sizeof word);
    return word;
  };
  return HeaderType == 64 ? read(std::uint64_t{}) : read(std::uint32_t{});
}

std::optional<double> XmlParser::unpacked_bytes(vtkXMLDataElement& array,
                                                std::uint64_t file_bytes) {
  vtkInputStream& stream = seek(array);
  stream.StartReading();
  const std::array header{read_header_word(stream), read_header_word(stream),
                          read_header_word(stream)};
  const auto& [blocks, block_bytes, last_bytes] = header;
  if (!blocks || !block_bytes || !last_bytes) return std::nullopt;
  if (*blocks == 0) return *last_bytes == 0 ? std::optional(0.0) : std::nullopt;
  if (*block_bytes == 0 || *last_bytes > *block_bytes) return std::nullopt;
  for (std::uint64_t block = 0; block < *blocks; ++block) {
    const std::optional<std::uint64_t> packed = read_header_word(stream);
    if (!packed || *packed == 0 || *packed > file_bytes) return std::nullopt;
    file_bytes -= *packed;
  }
  stream.EndReading();
  return static_cast<double>(*blocks - 1) * static_cast<double>(*block_bytes) +
         static_cast<double>(*last_bytes == 0 ? *block_bytes : *last_bytes);
}

std::optional<double> XmlParser::value_at(vtkXMLDataElement& array, int type, std::uint64_t place) {
  const auto read = [&](auto value) -> std::optional<double> {
    const std::optional<vtkTypeInt64> offset = appended_offset(array);
    const std::size_t count = offset
                                  ? ReadAppendedData(*offset, &value, place, 1, type)
                                  : ReadInlineData(&array, is_text(array), &value, place, 1, type);
    return count == 1 ? std::optional(static_cast<double>(value)) : std::nullopt;
  };
  switch (type) { vtkTemplateMacro(return read(VTK_TT{})); }
  return std::nullopt;
}

std::string XmlParser::word_at(vtkXMLDataElement& array, std::uint64_t place) {
  SeekInlineDataPosition(&array);
  std::string word;
  for (std::istreambuf_iterator<char> next(*Stream), end; next != end && *next != '<'; ++next) {
    if (!is_space(*next)) {
      word += *next;
    } else if (!word.empty()) {
      if (place == 0) break;
      --place;
      word.clear();
    }
  }
  return place == 0 ? word : "";
}

std::vector<std::string> XmlParser::strings(vtkXMLDataElement& array, std::size_t count) {
  const std::optional<vtkTypeInt64> offset = appended_offset(array);
  std::vector<std::string> found;
  std::string letters, unfinished;
  for (std::size_t start = 0; found.size() < count; start += letters.size()) {
    letters.resize(start + 4096);  // doubling, since each read goes through the header again
    letters.resize(
        offset ? ReadAppendedData(*offset, letters.data(), start, letters.size())
               : ReadInlineData(&array, is_text(array), letters.data(), start, letters.size()));
    if (letters.empty()) break;
    for (const char letter : letters) {
      if (letter != '\0') {
        unfinished += letter;
      } else if (found.size() < count) {
        found.push_back(std::exchange(unfinished, {}));
      }
    }
  }
  return found;
}

}  // namespace tetrefine::io::vtk
