// The batch level's checks of its arguments. Each throws std::invalid_argument.
#pragma once

#include <string>

#include "kobalt/core/batch.hpp"
#include "kobalt/core/misfit.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

class Checks {
 public:
  /// `count` is the length of the batch, as the operand `counted` gives it.
  Checks(const char* routine, const char* counted, std::int64_t count)
      : routine_(routine), counted_(counted), count_(count) {}

  /// An input may have one matrix, which then serves the whole batch.
  template <class T>
  void input(const char* name, const Batch<T>& batch) const {
    check(name, viewed_as<const void>(batch), false);
  }
  template <class T>
  void output(const char* name, const Batch<T>& batch) const {
    check(name, viewed_as<const void>(batch), true);
  }
  void shapes(const Misfit& misfit) const;
  void options(const IterationOptions& options) const;
  [[noreturn]] void refuse(const std::string& why) const;

 private:
  void check(const std::string& name, const Batch<const void>& batch, bool written) const;

  const char* routine_;
  const char* counted_;
  std::int64_t count_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
