#include "hinge/compiled.hpp"

HINGE_INSTANCES(template)
