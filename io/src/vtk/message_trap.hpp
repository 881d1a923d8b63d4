#pragma once

#include <mutex>

#include <vtkAlgorithm.h>
#include <vtkLogger.h>
#include <vtkOutputWindow.h>
#include <vtkSmartPointer.h>

#include "common/files/file_context.hpp"

namespace tetrefine::io::vtk {

class RecordingWindow;

/// While it lives, VTK's errors and warnings come here and are not printed.
///
/// VTK carries on after most faults, with part of the data, and some it only warns of. So any
/// message counts as a failure. The hooks are global: one trap is set at a time, and others wait.
class MessageTrap {
 public:
  MessageTrap();
  ~MessageTrap();

  /// Runs the reader, and throws `InvalidInput` if anything goes wrong.
  void read(const FileContext& file, vtkAlgorithm& reader,
            std::string_view kind = "unstructured grid") const;
  /// Throws `InvalidInput` if VTK has reported anything.
  void check(const FileContext& file, std::string_view kind) const;

 private:
  std::scoped_lock<std::mutex> lock_;
  vtkSmartPointer<RecordingWindow> window_;
  vtkSmartPointer<vtkOutputWindow> old_window_;
  vtkLogger::Verbosity old_verbosity_;
  int old_display_;
};

}  // namespace tetrefine::io::vtk
