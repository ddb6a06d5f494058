#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <string>
#include <vector>

#include "hinge/detail/io/bytes.hpp"
#include "hinge/detail/mpi/communicator.hpp"
#include "hinge/learners/hard_margin.hpp"

namespace hinge::detail {

/// What travels of an exception. Types that are not hinge's arrive as Error.
struct SentError {
  enum class Type { Error, NoSolution, NotSeparable };

  Type type = Type::Error;
  std::string message = {};
  std::vector<Index> rows = {};
  double resolution = 0;

  static SentError of(const std::exception_ptr& thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const NotSeparable& error) {
      return {Type::NotSeparable, error.what(), error.rows, error.resolution};
    } catch (const NoSolution& error) {
      return {Type::NoSolution, error.what()};
    } catch (const std::exception& error) {
      return {Type::Error, error.what()};
    } catch (...) {
      return {Type::Error, "a callback on another rank threw an exception that has no message"};
    }
  }

  std::exception_ptr rebuilt() const {
    if (type == Type::Error) return std::make_exception_ptr(Error(message));
    if (type == Type::NoSolution) return std::make_exception_ptr(NoSolution(message));
    NotSeparable error(rows, resolution);
    static_cast<Error&>(error) = Error(message);  // which may also name the pair of classes
    return std::make_exception_ptr(error);
  }
};

constexpr CodeCount count_codes(CodesOf<SentError::Type>) { return {3}; }

void fields(auto& coder, Is<SentError> auto& e) { coder(e.type, e.message, e.rows, e.resolution); }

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
  /// was thrown, and elsewhere a copy.
  std::exception_ptr share(const Communicator& ranks) const {
    const std::int64_t earliest = ranks.least(order_);
    if (earliest == none) return nullptr;
    const auto root = static_cast<int>(ranks.least(order_ == earliest ? ranks.rank() : none));
    ByteWriter own;
    if (error_) own(SentError::of(error_));
    std::string bytes = own.bytes();
    ranks.broadcast(bytes, root);
    if (bytes == own.bytes()) return error_;
    SentError received;
    ByteReader{bytes}(received);
    return received.rebuilt();
  }

 private:
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  std::mutex mutex_;
  std::int64_t order_ = none;
  std::exception_ptr error_;
};

}  // namespace hinge::detail
