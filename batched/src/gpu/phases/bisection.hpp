// The values of two diagonals by bisection, and their vectors by twisted factorisations, with a
// thread for each. A bidiagonal of order n is taken as Golub and Kahan's tridiagonal of order 2 n.
// Barth, Martin and Wilkinson, Numer. Math. 9 (1967); Fernando, SIAM J. Matrix Anal. Appl. 18
// (1997); Parlett and Dhillon, Linear Algebra Appl. 267 (1997).
// LAPACK's counterparts are stebz, lar1v and bdsvdx.
#pragma once

#include "kobalt/step/grading.hpp"
#include "src/gpu/phases/state.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A real symmetric tridiagonal matrix in shared memory, whose norm is below `above_all`.
struct SharedTridiagonal {
  /// Its diagonal entry, and the square of the entry before that.
  struct alignas(16) Row {
    double d;
    double e2;
  };
  /// The rows between two rescalings of Sturm's sequence. With `least_e2`, none underflows.
  static constexpr int run = 4;
  static constexpr double least_e2 = 0x1p-300;
  static constexpr double above_all = 0x1p24;
  /// Bisection halves the list of all doubles below that, in 256 binades and with either sign.
  static constexpr int all_halvings = 61;

  Row* rows;  ///< a whole number of runs, the first of which is filled up in front
  double* e;  ///< the entry before each diagonal one
  int order;

  KOBALT_FUNCTION static int padded(int order) { return (order + run - 1) / run * run; }
  /// In whole `Row`s, and an odd number of them to spread the banks.
  KOBALT_FUNCTION static int size(int order) { return padded(order) * 3 / 2 + 1; }

  __device__ SharedTridiagonal(Row* memory, int n)
      : rows(memory + padded(n) - n), e(&memory[padded(n)].d), order(n) {}

  /// For `order` - `padded(order)` <= i < `order`.
  __device__ void set(int i, double diagonal, double before) const {
    rows[i] = {i < 0 ? above_all : diagonal, i <= 0 ? 0 : larger(before * before, least_e2)};
    if (i >= 0) e[i] = before;
  }

  /// The values below x + `rest`: the changes of sign among the leading minors.
  template <bool HasRest>
  __device__ __forceinline__ int count_below(double x, double rest = 0) const {
    const auto high = [](double y) { return static_cast<unsigned>(bits_as<std::uint64_t>(y) >> 32); };
    double minor = 1;
    double before = 0;
    int count = 0;
#pragma unroll 2
    for (const Row* row = rows + order - padded(order); row != rows + order; row += run) {
      unrolled<run>([&](int t) {
        const double shifted = HasRest ? row[t].d - x - rest : row[t].d - x;
        const double next = mul_add(shifted, minor, -(row[t].e2 * before));
        count += static_cast<int>((high(next) ^ high(minor)) >> 31);
        before = minor;
        minor = next;
      });
      constexpr unsigned field = 0x7ff00000;
      const unsigned top = larger(high(minor) & field, high(before) & field);
      const auto scale = bits_as<double>(std::uint64_t{0x7fe00000 - top} << 32);
      minor *= scale;
      before *= scale;
    }
    return count;
  }

  /// The one that has so many below it. Threads that seek different ones agree on each count that
  /// they both make, so their results are in order.
  __device__ double value(int below, int halvings) const {
    constexpr std::int64_t middle = std::int64_t{1} << (all_halvings - 1);
    const auto at = [](std::int64_t place) {
      const std::int64_t size = place < middle ? middle - place : place - middle;
      return negate_if(place < middle,
                       bits_as<double>(bits_as<std::int64_t>(double{above_all}) - middle + size));
    };
    std::int64_t low = 0;
    std::int64_t step = middle;
    KOBALT_NO_UNROLL
    for (int halving = 0; halving < halvings; ++halving, step /= 2)
      low += count_below<false>(at(low + step)) <= below ? step : 0;
    double found = at(low + step);
    if (step == 0 && count_below<true>(found, (at(low + 1) - found) / 2) <= below)
      found = at(low + 1);
    return magnitude(found) < 0x1p-140 ? 0 : found;
  }
};

/// The vector of one value of such a matrix. With `Paired`, the even entries go to the lower half
/// of z and the odd ones to the upper: they are a right and a left singular vector.
template <bool Paired>
struct TwistedVector {
  static constexpr int at_once = 8;
  SharedTridiagonal t;
  Vector<double> z;
  Vector<double> spare;

  /// Says whether its residual is within `tolerance` times the norms, in each half if it has two.
  __device__ bool find(double value, double tolerance) const {
    double norm = 0;
    double pivot = t.rows[t.order - 1].d - value;
    for (int i = t.order - 1; i > 0; --i) {  // The factorisation from below.
      const double ratio = at(z, i) = t.e[i] * reciprocal(pivot);
      pivot = mul_add(-t.e[i], ratio, t.rows[i - 1].d - value);
      norm = larger(norm, magnitude(t.rows[i].d) + 2 * magnitude(t.e[i]));
    }
    // That from above. The twist is where the two leave the least residual between them.
    int twist = 0;
    double residual = magnitude(pivot);
    pivot = t.rows[0].d - value;
    in_turn(false, z, 1, [&](int i, double from_below) {
      const double rest = magnitude(mul_add(-t.e[i], from_below, pivot));
      twist = rest < residual ? i - 1 : twist;
      residual = smaller(residual, rest);
      const double ratio = at(spare, i - 1) = t.e[i] * reciprocal(pivot);
      pivot = mul_add(-t.e[i], ratio, t.rows[i].d - value);
    });
    twist = magnitude(pivot) < residual ? t.order - 1 : twist;
    residual = smaller(residual, magnitude(pivot));

    double length2 = 1;
    double odd2 = twist % 2;
    for (int pass = 0; pass < 2; ++pass) {
      const bool upwards = pass == 1;
      double entry = 1;
      in_turn(upwards, upwards ? spare : z, 1 - pass, [&](int i, double ratio) {
        if (upwards ? i >= twist : i <= twist) return;
        at(z, i) = entry *= -ratio;
        length2 = mul_add(entry, entry, length2);
        odd2 += i % 2 == 1 ? entry * entry : 0;
      });
    }
    at(z, twist) = 1;
    return abs2(residual) <= abs2(tolerance * (norm + magnitude(value))) * length2 &&
           (!Paired || magnitude(2 * odd2 - length2) < length2 / 2);
  }

 private:
  __device__ __forceinline__ double& at(Vector<double> x, int i) const {
    return x[Paired ? i / 2 + (i % 2 == 0 ? t.order / 2 : 0) : i];
  }
  __device__ __forceinline__ static double reciprocal(double pivot) {
    return 1 / (magnitude(pivot) < 0x1p-240 ? 0x1p-240 : pivot);
  }
  /// f(i, entry i of x) for all but one i, from `first` on, in order or `backwards`. Several loads
  /// are in flight at once.
  template <class F>
  __device__ __forceinline__ void in_turn(bool backwards, Vector<double> x, int first,
                                          const F& f) const {
    const int count = t.order - 1;
    const auto place = [&](int step) { return first + (backwards ? count - 1 - step : step); };
    KOBALT_NO_UNROLL
    for (int done = 0; done < count; done += at_once) {
      double loaded[at_once];
      unrolled<at_once>([&](int u) { loaded[u] = at(x, place(smaller(done + u, count - 1))); });
      in_order<at_once>(count - done, [&](int u) { f(place(done + u), loaded[u]); });
    }
  }
};

/// A block takes a few matrices, or one with more values than it has threads.
template <Scalar T, class Method>
struct BisectionKernel {
  using R = Real<T>;
  using Row = SharedTridiagonal::Row;
  static constexpr int max_threads = 512;
  static constexpr int min_blocks = 2;
  static constexpr int sides = Method::hermitian ? 1 : 2;
  Reduction<T> x;
  Batch<double> found;  ///< the vectors, in the order of `Spectra`'s, and of any length
  Batch<double> spare;  ///< as large

  KOBALT_FUNCTION int matrices() const { return larger(128 / x.size(), 1); }
  /// For each matrix, two `Row`s more hold what its threads have to report.
  static std::size_t bytes_each(int k) {
    return sizeof(Row) * (SharedTridiagonal::size(sides * k) + 2);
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
    Row* const memory = static_cast<Row*>(shared) + slot * (SharedTridiagonal::size(sides * k) + 2);
    Report& report = *reinterpret_cast<Report*>(memory);
    const SharedTridiagonal t(memory + 2, sides * k);
    if (first == 0) report = {};
    each_own([&](int j) { load(x.diagonals_at(b), j, t); });
    __syncthreads();

    const Scaling<T> scaling(state.top);
    each_own([&](int j) {
      if (state.graded && !kept_grading(b, j)) report.mixed = true;
      // A vector needs more digits of its value than single precision has.
      const int halvings = sizeof(R) == 8 ? t.all_halvings : (found.rows > 0 ? 53 : 36);
      const double value = t.value(Method::hermitian ? j : 2 * k - 1 - j, halvings);
      const auto rounded = static_cast<R>(Method::hermitian ? value : larger(value, 0.0));
      if (!scaling.can_restore(exponent_field(rounded))) report.not_finite = true;
      vector_at(x.values, b)[j] = rounded * scaling.up();
      if (found.rows == 0) return;
      const TwistedVector<sides == 2> vector{t, matrix_at(found, b).col(j),
                                             matrix_at(spare, b).col(j)};
      if (!vector.find(value, 4 * std::sqrt(static_cast<double>(k)) * epsilon<T>))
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

  __device__ static void load(const Diagonals<R>& from, int j, const SharedTridiagonal& t) {
    const double before = j == 0 ? 0 : from.e[j - 1];
    if constexpr (Method::hermitian) {
      t.set(j, from.d[j], before);
    } else {
      t.set(2 * j, 0, before);
      t.set(2 * j + 1, 0, from.d[j]);
    }
    for (int i = t.order - t.padded(t.order); j == 0 && i < 0; ++i) t.set(i, 0, 0);
  }

  /// Whether the reflectors of step j did.
  __device__ bool kept_grading(std::int64_t b, int j) const {
    bool kept = true;
    for (int side = 0; side < sides; ++side) {
      const Matrix<T> reflectors = matrix_at(Method::reflectors(x.a, side), b);
      if (j >= reflectors.cols) break;
      const Vector<T> own = reflectors.col(j).from(j);
      const Vector<Line> all = x.lines_at(b, side);
      const Vector<Line> lines = all.from(all.size - own.size);
      kept = kept && keeps_grading(own.as_const(), [&](int i) { return lines[i].size2; });
    }
    return kept;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
