#pragma once

#include <type_traits>

namespace hinge::detail {

/// `template <Deferred = void>` makes a template of a function that leads to much code. A program
/// then compiles that code only if it uses it, and hinge/compiled.hpp can leave it to another file.
template <class T>
concept Deferred = std::is_void_v<T>;

}  // namespace hinge::detail
