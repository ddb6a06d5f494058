#pragma once

// Keeps a rare path out of the loop that calls it.
#if defined(__GNUC__)
#define HINGE_NOINLINE __attribute__((noinline))
#elif defined(_MSC_VER)
#define HINGE_NOINLINE __declspec(noinline)
#else
#define HINGE_NOINLINE
#endif
