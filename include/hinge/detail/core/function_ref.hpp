#pragma once

namespace hinge::detail {

template <class Signature>
class FunctionRef;

/// A reference to a callable, for use as a parameter. Unlike std::function it never allocates, and
/// it is much quicker to compile.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires requires(const Callable& callable, Arguments... arguments) {
      static_cast<Result>(callable(arguments...));
    }
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_(call<Callable>) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  template <class Callable>
  static Result call(const void* callable, Arguments... arguments) {
    return static_cast<Result>((*static_cast<const Callable*>(callable))(arguments...));
  }

  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace hinge::detail
