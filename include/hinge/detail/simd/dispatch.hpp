#pragma once

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "hinge/core/error.hpp"

#if defined(HINGE_VECTOR_EXTENSIONS) && defined(__x86_64__)
#define HINGE_X86_DISPATCH 1
#endif

// One body of vector code is compiled for each instruction set, and one of them is chosen at run
// time. The body and all that it calls are inlined into a wrapper that names the target.
namespace hinge::detail {

/// Baseline is what the compiler targets anyway: SSE2 on x86-64, NEON on 64-bit Arm.
enum class InstructionSet { Baseline, Avx2, Avx512 };

inline InstructionSet widest_instruction_set() {
#ifdef HINGE_X86_DISPATCH
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
               ? InstructionSet::Avx512
               : InstructionSet::Avx2;
  }
#endif
  return InstructionSet::Baseline;
}

inline InstructionSet instruction_set_cap() {
  const char* setting = std::getenv("HINGE_ISA");  // NOLINT(concurrency-mt-unsafe): read once
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "baseline") return InstructionSet::Baseline;
  if (name == "avx2") return InstructionSet::Avx2;
  require(name.empty() || name == "avx512",
          {"HINGE_ISA must be baseline, avx2 or avx512, not '", name, "'"});
  return InstructionSet::Avx512;
}

/// The widest instruction set that the CPU has and the environment variable HINGE_ISA allows.
inline InstructionSet instruction_set() {
  static const InstructionSet chosen = std::min(widest_instruction_set(), instruction_set_cap());
  return chosen;
}

/// A lambda of the form [&]<int Bytes>() HINGE_INLINE_LAMBDA { ... }, Bytes being the vector width.
template <class Body>
concept VectorBody = requires {
  &Body::template operator()<16>;
};

#ifdef HINGE_X86_DISPATCH
// `flatten` also inlines what is not marked for it, such as a user's profile.
template <VectorBody Body>
[[gnu::target("avx2,fma"), gnu::flatten]] auto run_avx2(const Body& body) {
  return body.template operator()<32>();
}

template <VectorBody Body>
[[gnu::target("avx512f,avx512dq,avx2,fma"), gnu::flatten]] auto run_avx512(const Body& body) {
  return body.template operator()<64>();
}
#endif

template <VectorBody Body>
auto vectorised(const Body& body) {
#ifdef HINGE_X86_DISPATCH
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::Avx512) return run_avx512(body);
  if (set == InstructionSet::Avx2) return run_avx2(body);
#endif
  return body.template operator()<16>();
}

}  // namespace hinge::detail
