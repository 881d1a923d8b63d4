#include "command.hpp"

int main(int argc, char** argv) {
  tetrefine::app::prepare_process();
  return tetrefine::app::run_command(argc, argv, tetrefine::run_job);
}
