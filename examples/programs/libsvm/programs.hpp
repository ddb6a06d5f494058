#pragma once

#include "hinge/data/columns.hpp"

namespace svm {

/// LIBSVM's programs match features by their index, whether a file starts at 0 or at 1. So these
/// read and write every file with index j as column j.
inline constexpr hinge::FirstIndex numbering = hinge::FirstIndex::Zero;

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
