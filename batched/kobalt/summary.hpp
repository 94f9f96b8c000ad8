// What happened to a whole batch, in a few numbers.
#pragma once

#include <cstdint>
#include <iosfwd>

#include "kobalt/where.hpp"

namespace kobalt {

struct Summary {
  std::int64_t total = 0;          ///< matrices in the batch
  std::int64_t failed = 0;         ///< those whose status is not `success`
  std::int64_t first_failed = -1;  ///< the index of the first of them, or -1
  std::int64_t success = 0;
  std::int64_t not_converged = 0;
  std::int64_t non_finite = 0;
  std::int64_t singular = 0;
  std::int64_t not_positive_definite = 0;
  std::int64_t invalid_argument = 0;

  /// The matrices with this status.
  [[nodiscard]] std::int64_t count(Status status) const;
};

/// The enumerator's name, such as "not_converged".
const char* to_string(Status status);
std::ostream& operator<<(std::ostream& out, Status status);
/// One line, such as "1000 matrices: 998 success, 2 non_finite; first failure at index 17".
std::ostream& operator<<(std::ostream& out, const Summary& summary);

namespace impl {
template <class Space>
Summary summarize_batch(const Space& space, const Arguments& arguments);
}

/// Counts the statuses in a View of `Info`, whose indices run as a LayoutRight's would. Waits for
/// `space`.
template <impl::BatchCaller Space, class Infos>
Summary summarize(const Space& space, const Infos& info) {
  static_assert(impl::Traits<Infos>::rank >= 1 && std::same_as<impl::Value<Infos>, Info>,
                "kobalt::summarize: info must be a View<kobalt::Info*>.");
  return impl::with_arguments(
      space,
      [](const auto& own, const impl::Arguments& all) { return impl::summarize_batch(own, all); },
      info);
}

}  // namespace kobalt
