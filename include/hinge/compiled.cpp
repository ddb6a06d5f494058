#define HINGE_INSTANCE template
#include "hinge/detail/compiled.hpp"
