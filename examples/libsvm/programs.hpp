#pragma once

namespace svm {

class Arguments;

struct Program {
  const char* name;
  const char* usage;
  void (*body)(Arguments&);
};

extern const Program train_program;
extern const Program predict_program;
extern const Program scale_program;

/// Runs a program, reports any error, and returns the exit status.
int run(const Program& program, int argc, char** argv);

}  // namespace svm
