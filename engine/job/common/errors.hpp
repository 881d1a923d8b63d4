#pragma once

// What a job adds to errors. They keep their types, and so their data.

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tetrefine/job.hpp"

namespace tetrefine::job {

/// The part of a message that names a member of `Job`.
[[nodiscard]] inline Message option(const std::string& name) { return {"", name, ""}; }

/// Throws a `Cause`, made of the joined parts and the data.
template <class Cause, class... Data>
[[noreturn]] void fail(std::vector<Message> parts, const Data&... data) {
  struct InParts : Cause, MessageParts {
    InParts(const Cause& cause, MessageParts words)
        : Cause(cause), MessageParts(std::move(words)) {}
  };
  std::string text;
  for (const Message& part : parts) text += part;
  throw InParts(Cause(text, data...), {std::move(parts)});
}

/// Throws the error that is being handled again, with another message.
[[noreturn]] inline void rethrow_as(Error& error, const Message& message) {
  error = Error(message);
  throw;
}

/// Calls the engine, which knows of no files, and puts the file's name in front of its errors.
template <class Work>
auto blaming_file(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const BackendError&) {
    throw;
  } catch (Error& error) {
    rethrow_as(error, error.message().after(file.string() + ": "));
  }
}

/// The same for an option whose expression the engine may refuse.
template <class Work>
auto blaming_option(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (InvalidInput& error) {
    rethrow_as(error, {"", name, ": " + error.message()});
  }
}

}  // namespace tetrefine::job
