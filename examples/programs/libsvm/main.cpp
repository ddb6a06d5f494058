#include "programs.hpp"

int main(int argc, char** argv) { return svm::run(svm::HINGE_PROGRAM, argc, argv); }
