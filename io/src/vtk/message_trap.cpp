#include "vtk/message_trap.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkObjectFactory.h>

#include "common/text/text.hpp"

namespace tetrefine::io::vtk {

/// Keeps the first message; the later ones follow from it.
class RecordingWindow : public vtkOutputWindow {
 public:
  static RecordingWindow* New() { VTK_STANDARD_NEW_BODY(RecordingWindow); }

  void DisplayText(const char* text) override {
    if (!message_.empty() || text == nullptr) return;
    // Said of unsigned global ids, which are read whole all the same.
    if (std::string_view(text).find("IdType tag has been ignored") != std::string_view::npos)
      return;
    message_ = text;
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
  // The cutoff is that of the most talkative log. If it is not stderr's, take the default for that.
  if (vtkLogger::GetCurrentVerbosityCutoff() == old_verbosity_) {
    old_verbosity_ = std::min(old_verbosity_, vtkLogger::VERBOSITY_INFO);
  }
  vtkObject::GlobalWarningDisplayOn();
}

MessageTrap::~MessageTrap() {
  vtkObject::SetGlobalWarningDisplay(old_display_);
  vtkLogger::SetStderrVerbosity(old_verbosity_);
  vtkOutputWindow::SetInstance(old_window_);
}

void MessageTrap::read(const FileContext& file, vtkAlgorithm& reader, std::string_view kind) const {
  // The reader's own `Update` does not tell whether it worked.
  bool has_worked = false;
  try {
    has_worked = reader.GetExecutive()->Update() != 0;
  } catch (const std::logic_error& error) {
    refuse(file, kind, error.what());
  }
  check(file, kind);
  const unsigned long code = reader.GetErrorCode();
  if (code != vtkErrorCode::NoError) refuse(file, kind, vtkErrorCode::GetStringFromErrorCode(code));
  if (!has_worked) refuse(file, kind, "the read failed");
}

void MessageTrap::check(const FileContext& file, std::string_view kind) const {
  if (!window_->message().empty()) refuse(file, kind, cause_in(window_->message()));
}

}  // namespace tetrefine::io::vtk
