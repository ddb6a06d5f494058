#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <string>

#include "hinge/mpi/communicator.hpp"

namespace hinge::detail {

/// The earliest failure on one rank, until the ranks compare theirs.
class Failure {
 public:
  /// Whether the work succeeded. Of several failures, that of the lowest `order` is kept.
  template <std::invocable Work>
  bool attempt(std::int64_t order, const Work& work) {
    try {
      work();
      return true;
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (order < order_) {
        order_ = order;
        error_ = std::current_exception();
      }
      return false;
    }
  }

  /// If any rank has a failure, returns the earliest on every rank: the exception itself where it
  /// was thrown, and elsewhere one with its message.
  std::exception_ptr share(const Communicator& ranks) const {
    const std::int64_t earliest = ranks.least(order_);
    if (earliest == none) return nullptr;
    const auto root = static_cast<int>(ranks.least(order_ == earliest ? ranks.rank() : none));
    const std::string own = describe();
    std::string text = own;
    ranks.broadcast(text, root);
    if (text == own) return error_;
    if (text[0] == 'N') return std::make_exception_ptr(NoSolution(text.substr(1)));
    return std::make_exception_ptr(Error(text.substr(1)));
  }

 private:
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  /// A letter for the type, then the message.
  std::string describe() const {
    try {
      if (error_) std::rethrow_exception(error_);
      return {};
    } catch (const NoSolution& error) {
      return join({"N", error.what()});
    } catch (const std::exception& error) {
      return join({"E", error.what()});
    } catch (...) {
      return "Ea callback on another rank threw an exception that has no message";
    }
  }

  std::mutex mutex_;
  std::int64_t order_ = none;
  std::exception_ptr error_;
};

}  // namespace hinge::detail
