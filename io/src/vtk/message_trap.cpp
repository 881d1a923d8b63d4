#include "vtk/message_trap.hpp"

#include <new>
#include <string>
#include <string_view>

#include <vtkErrorCode.h>
#include <vtkObjectFactory.h>

#include "common/text.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::io::vtk {

/// Keeps the first message; the later ones follow from it.
class RecordingWindow : public vtkOutputWindow {
 public:
  static RecordingWindow* New() { VTK_STANDARD_NEW_BODY(RecordingWindow); }

  void DisplayText(const char* text) override {
    if (message_.empty() && text != nullptr) message_ = text;
  }

  [[nodiscard]] const std::string& message() const { return message_; }

 private:
  std::string message_;
};

namespace {

std::mutex trap_mutex;

/// The cause in "ERROR: In source.cxx, line 9\nvtkClass (0x1234): cause\n\n".
std::string cause_in(std::string_view message) {
  message = trimmed(message);
  if (const std::size_t end = message.find('\n'); end != std::string_view::npos) {
    message.remove_prefix(end + 1);
  }
  if (const std::size_t end = message.find("): ");
      message.starts_with("vtk") && end != std::string_view::npos) {
    message.remove_prefix(end + 3);
  }
  return printable(trimmed(message.substr(0, message.find('\n'))));
}

}  // namespace

MessageTrap::MessageTrap()
    : lock_(trap_mutex),
      window_(vtkSmartPointer<RecordingWindow>::New()),
      old_window_(vtkOutputWindow::GetInstance()),
      old_verbosity_(vtkLogger::GetCurrentVerbosityCutoff()),
      old_display_(vtkObject::GetGlobalWarningDisplay()) {
  vtkOutputWindow::SetInstance(window_);
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
  vtkObject::GlobalWarningDisplayOn();
}

MessageTrap::~MessageTrap() {
  vtkObject::SetGlobalWarningDisplay(old_display_);
  vtkLogger::SetStderrVerbosity(old_verbosity_);
  vtkOutputWindow::SetInstance(old_window_);
}

void MessageTrap::read(const FileContext& file, vtkAlgorithm& reader) const {
  try {
    reader.Update();
  } catch (const std::bad_alloc&) {
    file.fail("the file announces more data than fits in memory; it may be damaged");
  }
  const std::string& message = window_->message();
  const unsigned long code = reader.GetErrorCode();
  if (message.empty() && code == vtkErrorCode::NoError) return;
  file.fail("the file is damaged or is no unstructured grid; VTK says: {}",
            message.empty() ? vtkErrorCode::GetStringFromErrorCode(code) : cause_in(message));
}

void MessageTrap::check_write(const FileContext& file, vtkAlgorithm& writer, bool succeeded) const {
  const std::string& message = window_->message();
  const unsigned long code = writer.GetErrorCode();
  if (succeeded && message.empty() && code == vtkErrorCode::NoError) return;
  std::string cause = vtkErrorCode::GetStringFromErrorCode(code);
  if (code == vtkErrorCode::NoError) cause = message.empty() ? "VTK failed" : cause_in(message);
  if (code == vtkErrorCode::OutOfDiskSpaceError) cause = "the disk is full";
  throw Error(fmt::format("{}: cannot be written: {}", file.path().string(), cause));
}

}  // namespace tetrefine::io::vtk
