#include "vtk/message_trap.hpp"

#include <new>
#include <string>
#include <string_view>

#include <vtkErrorCode.h>
#include <vtkObjectFactory.h>

#include "common/text.hpp"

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

[[noreturn]] void refuse(const FileContext& file, std::string_view kind, std::string_view cause) {
  file.fail("the file is damaged or is no {}; VTK says: {}", kind, cause);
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

void MessageTrap::read(const FileContext& file, vtkAlgorithm& reader, std::string_view kind) const {
  try {
    reader.Update();
  } catch (const std::bad_alloc&) {
    file.fail("the file announces more data than fits in memory; it may be damaged");
  }
  check(file, kind);
  const unsigned long code = reader.GetErrorCode();
  if (code != vtkErrorCode::NoError) refuse(file, kind, vtkErrorCode::GetStringFromErrorCode(code));
}

void MessageTrap::check(const FileContext& file, std::string_view kind) const {
  if (!window_->message().empty()) refuse(file, kind, cause_in(window_->message()));
}

}  // namespace tetrefine::io::vtk
