// The first phase: a scaled copy of A. If A is a dense matrix in mixed units, its rows and columns
// are sorted by size. Reflectors then nearly always keep the large ones out of the small, and the
// two diagonals have the small values of A. Any other graded matrix is left to the fallback.
// The units are those of Curtis and Reid, J. Inst. Maths Applics 10 (1972).
// LAPACK's counterparts are lange and lascl; it sorts only in gesvdq and gejsv.
#pragma once

#include "src/gpu/panels/worker.hpp"
#include "src/gpu/phases/state.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The exponent of entry (i, j) is about that of row i's unit plus that of column j's.
template <Scalar T, class Method>
struct Units {
  /// The most that a line's root mean square may exceed its units by, in bits.
  static constexpr int most_excess = 6;
  /// How far the least product of two units may lie below the largest entry, in bits. Its square
  /// must be safe, and it must be well above what bisection neglects.
  static constexpr int most_spread = sizeof(Real<T>) == 8 ? 80 : 32;
  Matrix<const T> a;
  Vector<Line> lines;

  /// Fills in the lines, and says whether the units describe A.
  __device__ bool find(int top) const {
    bool holds = top < Format<Real<T>>::special;
    each_line([&](int line, int length, int /*first_across*/) {
      int sum = 0;
      int count = 0;
      for (int t = 0; t < length; ++t) {
        const int field = field_at(line, t);
        sum += field;
        count += field > 0;
      }
      holds = holds && count >= length - length / 8;
      lines[line].level = static_cast<double>(sum) / larger(count, 1);
    });
    if (PanelWorker::any(!holds)) return false;
    const double mean =
        Thread{}.sum<double>(a.rows, [&](int i, double& sum) { sum += lines[i].level; }) / a.rows;
    each_line([&](int line, int length, int first_across) {
      const double own = lines[line].level - mean;
      double squares = 0;
      for (int t = 0; t < length; ++t) {
        const double expected = own + lines[first_across + t].level;
        squares += std::exp2(2 * static_cast<float>(field_at(line, t) - expected));
        holds = holds && expected > larger(top - most_spread, Format<Real<T>>::fraction_bits);
      }
      holds = holds && squares <= std::ldexp(static_cast<double>(length), 2 * most_excess);
      sort(line, own);
    });
    return !PanelWorker::any(!holds);
  }

 private:
  /// f(a row or a column, its length, the first of the lines that cross it)
  template <class F>
  __device__ void each_line(const F& f) const {
    Block{}.for_each(lines.size, [&](int line) {
      f(line, line < a.rows ? a.cols : a.rows, line < a.rows ? a.rows : 0);
    });
  }

  __device__ int field_at(int line, int t) const {
    const bool is_row = line < a.rows;
    return exponent_field(Method::entry(a, is_row ? line : t, is_row ? t : line - a.rows));
  }

  __device__ void sort(int line, double size_bits) const {
    const int first = line < a.rows ? 0 : a.rows;
    const double own = lines[line].level;
    int place = first;
    for (int other = first; other < (line < a.rows ? a.rows : lines.size); ++other)
      place += other < line ? lines[other].level >= own : lines[other].level > own;
    lines[line].place = place - first;
    lines[place].size2 = std::exp2(2 * size_bits);
    lines[place].source = line - first;
  }
};

template <class R, class Method>
struct PrepareKernel {
  using T = typename R::Value;
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  Job<R> job;
  Reduction<T> x;
  Route route;  ///< for a matrix that is not graded

  __device__ void operator()(std::int64_t b, void* /*shared*/) const {
    const PanelWorker worker;
    const Problem<R> given = problem_at(job, b);
    const int top = Method::top(worker, given.a);
    const bool graded = job.routine.is_hard(worker, given);
    worker.once([&] { scalar_at(x.states, b) = {top, route, graded}; });
    if (graded &&
        !(route == Route::bisection && Units<T, Method>{given.a, vector_at(x.lines, b)}.find(top)))
      return worker.once([&] { x.leave_to_fallback(b); });
    const Scaling<T> scaling(top);
    const Vector<Line> rows = x.lines_at(b, 0);
    const Vector<Line> columns = x.lines_at(b, 1);
    assign_entries(matrix_at(x.a, b), Entries::all, true, [&](int i, int j) {
      return scaling.apply(
          Method::entry(given.a, graded ? rows[i].source : i, graded ? columns[j].source : j));
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
