#pragma once

#include "tetrefine/job.hpp"

/// What the process does when it must end without unwinding.
namespace tetrefine::app {

/// From now on, Ctrl-C, SIGTERM, SIGHUP and an exception that nothing can catch give a message and
/// remove the temporary files. A closed pipe and a file-size limit become errors of the write.
/// Call it before any thread starts.
void guard_against_sudden_end();

/// Prepares such an end for the job that is about to run. A signal among its renames then takes
/// effect after the last, and a folder that it has made for its rounds goes again if it is empty.
void guard_outputs(Job& job);

}  // namespace tetrefine::app
