// Finding NaN, Inf and subnormals: in one operand, or around every batch call. The reference is
// docs/diagnosing.md.
#pragma once

#include <iosfwd>
#include <stdexcept>

#include "kobalt/algorithm/numerics.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/lanes.hpp"

namespace kobalt {

/// What each batch call does about the operands that it reads and writes.
enum class NumericsCheck : std::uint8_t {
  off,
  info,  ///< prints a line for every operand, on standard error
  warn,  ///< prints a line for each operand that has a bad entry
  fail   ///< throws `NumericsError` for the first such operand
};

struct NumericsError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// For the whole process, in place of KOBALT_CHECK_NUMERICS and KOBALT_CHECK_SUBNORMALS.
void set_numerics_check(NumericsCheck check, bool subnormals = false);
/// Throws std::invalid_argument if one of those variables has an unknown value.
NumericsCheck numerics_check();

/// One line, such as "1 NaN, 0 Inf, 0 subnormal, 7 zero; first at matrix 4, row 0, column 2".
std::ostream& operator<<(std::ostream& out, const NumericsReport& report);

namespace impl {

template <class T>
concept Inspectable = Scalar<T> || SixteenBit<T>;

enum class EntryType : std::uint8_t {
  other,
  half,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128
};

template <class T>
constexpr EntryType entry_type_of() {
  if constexpr (SixteenBit<T>) {
    return std::same_as<Stored<T>, Half> ? EntryType::half : EntryType::bfloat16;
  } else if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? EntryType::float32 : EntryType::float64;
  } else if constexpr (Scalar<T>) {
    return sizeof(T) == 8 ? EntryType::complex64 : EntryType::complex128;
  } else {
    return EntryType::other;
  }
}

/// Compiled into the library for each execution space.
template <class Space>
NumericsReport inspect_batch(const Space& space, const Batch<const void>& batch, EntryType type,
                             const NumericsOptions& options);

}  // namespace impl

/// A vector, a matrix or a batch, by its rank. Waits for `space`.
template <ExecutionSpace Space, class A>
NumericsReport check_numerics(const Space& space, const A& a, const NumericsOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr int rank = impl::Traits<A>::rank;
  constexpr bool fit = rank >= 1 && rank <= 3 && impl::Inspectable<T>;
  static_assert(fit,
                "kobalt::check_numerics takes a View of rank 1 to 3 or a RaggedBatch, of Half, "
                "BFloat16, float, double or Kokkos::complex.");
  impl::Batch<const void> batch;
  if constexpr (fit) {
    impl::require_reach<Space, A>();
    if constexpr (rank == 3) {
      batch = impl::viewed_as<const void>(impl::describe<const T>(a));
    } else if constexpr (impl::Flipped<A>) {
      const auto one = impl::columns_of(a);
      batch = {{1, one.rows, one.cols, 0, one.row_stride, one.col_stride, rank}, one.data};
    } else {  // Its extents may be beyond an int.
      const impl::Batch<const T> rows = impl::describe<const T>(a);
      batch = {{1, rows.count, rows.rows, 0, rows.batch_stride, rows.row_stride, rank}, rows.data};
    }
  }
  impl::require_runnable<Space>();
  return impl::inspect_batch(space, batch, impl::entry_type_of<T>(), options);
}

/// One vector or matrix, in a kernel. Each thread of a team reads all of it.
template <impl::Caller C, class A>
KOBALT_FUNCTION NumericsReport check_numerics(const C& caller, A&& a,
                                              const NumericsOptions& options = {}) {
  constexpr bool fit =
      (impl::HasRank<A, 1> || impl::HasRank<A, 2>) && impl::Inspectable<impl::Value<A>>;
  static_assert(fit,
                "kobalt::check_numerics: in a kernel, A must be a vector or a matrix of Half, "
                "BFloat16, float, double or Kokkos::complex.");
  NumericsReport report;
  if constexpr (fit) {
    impl::require_sound(caller);
    const auto worker = impl::worker_for(caller);
    if (!impl::is_valid(options)) Kokkos::abort("kobalt::check_numerics: part is no enumerator");
    impl::require_data("kobalt::check_numerics", "A", impl::columns_of(a));
    worker.sync();
    report = impl::inspect_matrix(impl::columns_of(a).as_const(), options);
    worker.sync();
  }
  return report;
}

}  // namespace kobalt
