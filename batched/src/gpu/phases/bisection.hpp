// The values and vectors of two diagonals, with a thread for each. A bidiagonal of order n is taken
// as Golub and Kahan's tridiagonal of order 2 n. LAPACK's counterparts are stevx and bdsvdx.
#pragma once

#include "kobalt/step/grading.hpp"
#include "src/gpu/phases/state.hpp"
#include "src/gpu/phases/twisted.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A block takes a few matrices, or one with more values than it has threads.
template <Scalar T, class Method>
struct BisectionKernel {
  using R = Real<T>;
  using Row = SturmSequence::Row;
  static constexpr int max_threads = 512;
  static constexpr int min_blocks = 2;
  static constexpr int sides = Method::hermitian ? 1 : 2;
  Reduction<T> x;
  Batch<double> found;  ///< the vectors, in the order of `Spectra`'s, and of any length
  Batch<double> spare;  ///< as large

  KOBALT_FUNCTION int matrices() const { return larger(128 / x.size(), 1); }
  /// For each matrix, two `Row`s more hold what its threads have to report.
  static std::size_t bytes_each(int k) {
    return sizeof(Row) * (SturmSequence::size(sides * k) + 2);
  }
  Grid grid() const {
    const auto threads = static_cast<int>(tasks_for(matrices() * x.size(), warp_size) * warp_size);
    return {tasks_for(x.info.count, matrices()), smaller(threads, int{max_threads}),
            matrices() * bytes_each(x.size())};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int k = x.size();
    const int slot = smaller(vector_lane() / k, matrices() - 1);
    const int first = vector_lane() - slot * k;
    const std::int64_t b = smaller(task * matrices() + slot, x.info.count - 1);
    const PhaseState<R> state = scalar_at(x.states, b);
    const bool at_work = b == task * matrices() + slot && state.route == Route::bisection;
    const auto each_own = [&](const auto& f) {
      KOBALT_NO_UNROLL
      for (int j = first; at_work && j < k; j += vector_length()) f(j);
    };
    Row* const memory = static_cast<Row*>(shared) + slot * (SturmSequence::size(sides * k) + 2);
    Report& report = *reinterpret_cast<Report*>(memory);
    const SturmSequence t(memory + 2, sides * k);
    if (first == 0) report = {};
    each_own([&](int j) { load(x.diagonals_at(b), j, t); });
    __syncthreads();

    const Scaling<T> scaling(state.top);
    const double norm = at_work ? t.bound() : 0;
    each_own([&](int j) {
      if (state.graded && !kept_grading(b, j)) report.mixed = true;
      // A vector needs more digits of its value than single precision has.
      const int bits = sizeof(R) == 8 ? 53 : (found.rows > 0 ? 44 : 26);
      const double value = t.value(Method::hermitian ? j : 2 * k - 1 - j, norm, bits);
      const auto rounded = static_cast<R>(Method::hermitian ? value : larger(value, 0.0));
      if (!scaling.can_restore(exponent_field(rounded))) report.not_finite = true;
      vector_at(x.values, b)[j] = rounded * scaling.up();
      if (found.rows == 0) return;
      const TwistedVector<sides == 2> vector{t, matrix_at(found, b).col(j),
                                             matrix_at(spare, b).col(j)};
      if (!vector.find(value, 4 * std::sqrt(static_cast<double>(k)) * epsilon<T> * norm))
        report.inexact = true;
    });
    __syncthreads();

    each_own([&](int j) {
      set_nan_if(report.not_finite, vector_at(x.values, b)[j]);
      if (j > 0) return;
      scalar_at(x.info, b) = make_info(bisection_sweeps, true, !report.not_finite);
      if (report.inexact) scalar_at(x.states, b).route = Route::iteration;
      if (report.mixed || (report.inexact && state.graded)) x.leave_to_fallback(b);
    });
  }

 private:
  struct Report {
    bool not_finite = false;
    bool inexact = false;  ///< a vector has a large residual
    bool mixed = false;    ///< a reflector has added large rows or columns to small ones
  };

  __device__ static void load(const Diagonals<R>& from, int j, const SturmSequence& t) {
    const double before = j == 0 ? 0 : from.e[j - 1];
    if constexpr (Method::hermitian) {
      t.set(j, from.d[j], before);
    } else {
      t.set(2 * j, 0, before);
      t.set(2 * j + 1, 0, from.d[j]);
    }
  }

  /// Whether the reflectors of step j did.
  __device__ bool kept_grading(std::int64_t b, int j) const {
    constexpr double most_growth = Method::hermitian ? 8 : 64;  // It then acts from both sides.
    bool kept = true;
    for (int side = 0; side < sides; ++side) {
      const Matrix<T> reflectors = matrix_at(Method::reflectors(x.a, side), b);
      if (j >= reflectors.cols) break;
      const Vector<T> own = reflectors.col(j).from(j);
      const Vector<Line> all = x.lines_at(b, side);
      const Vector<Line> lines = all.from(all.size - own.size);
      kept =
          kept && keeps_grading(own.as_const(), [&](int i) { return lines[i].size2; }, most_growth);
    }
    return kept;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
