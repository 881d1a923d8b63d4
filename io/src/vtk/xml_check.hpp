#pragma once

#include "common/files/file_context.hpp"
#include "vtk/xml_parser.hpp"

namespace tetrefine::io::vtk {

/// Throws unless the file can hold all that the data set announces, and its pieces agree. VTK's
/// readers trust both. Also removes from the tree what we have no use for and they read unsafely.
void check_data_set(const FileContext& file, XmlParser& parser, vtkXMLDataElement& data_set);

}  // namespace tetrefine::io::vtk
