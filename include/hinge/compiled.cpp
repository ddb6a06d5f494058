#define HINGE_COMPILING
#include "hinge/compiled.hpp"
