// Substitution with a few right-hand sides, where to read the triangle is nearly the whole cost.
// The sides stay in shared memory, and each warp streams its tiles of the triangle through there.
// Golub and Van Loan, Matrix Computations, 4th edition, section 3.1.
// The counterparts are the BLAS's trsv, and LAPACK's getrs and potrs.
#pragma once

#include <algorithm>

#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/routine/substitute.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/panels/worker.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A warp's share of a forward substitution: every so-manyth row of tiles, by columns. It loads one
/// tile while it works on another, with a lane a row. Each unknown takes its terms in order, so no
/// result depends on the number of warps.
template <Scalar T, int Sides>
class TileStream {
 public:
  static constexpr int side = 32;
  /// By columns, whose odd length spreads the banks.
  using Tile = T[side][side + 1];

  /// `tiles` has two for each warp. It starts to load the first.
  __device__ TileStream(Matrix<const T> a, TriangleOf form, Tile* tiles)
      : a_(form.transposed ? a.transposed() : a), form_(form), tiles_(tiles + 2 * own_warp()) {
    if (!form.lower) a_ = reversed(a_, true);
    fetch();
    finish_earlier_copies<1>();
  }

  /// x has the sides as rows, in the order of the substitution. It ends with a barrier.
  __device__ void solve(Matrix<T> x) {
    for (int column = 0; column * side < a_.rows; ++column) {
      if (left_ == column && top_ == column) take<true>(x);
      __syncthreads();
      while (left_ == column && top_ * side < a_.rows) take<false>(x);
    }
  }

 private:
  __device__ __forceinline__ void fetch() {
    if (top_ * side >= a_.rows) return;
    const Matrix<const T> from = a_.from(top_ * side, left_ * side);
    const int height = smaller(int{side}, from.rows);
    const int lane = warp_.lane();
    // The lanes go along memory, and this one takes so many steps across it.
    const bool by_rows = lies_in_rows(from);
    const int reach = form_.unit ? 0 : 1;
    const int first = by_rows && top_ == left_ ? lane + 1 - reach : 0;
    const int last = by_rows ? (lane < side ? height : 0)
                             : (lane >= height ? 0 : (top_ == left_ ? lane + reach : side));
    const std::int64_t step = by_rows ? from.row_stride : from.col_stride;
    const int near_step = by_rows ? 1 : side + 1;
    const T* far = from.data + lane * (by_rows ? from.col_stride : from.row_stride);
    T* near = &tiles_[buffer_][0][0] + lane * (by_rows ? side + 1 : 1);
#pragma unroll 8
    for (int t = 0; t < (top_ == left_ || by_rows ? height : side); ++t) {
      if (t >= first && t < last) start_copy_of(near, far);
      far += step;
      near += near_step;
    }
  }

  template <bool OnDiagonal>
  __device__ __forceinline__ void take(Matrix<T> x) {
    const Tile& tile = tiles_[buffer_];
    const int height = smaller(int{side}, a_.rows - top_ * side);
    const int lane = smaller(warp_.lane(), height - 1);
    T* const own = x.data + top_ * side + lane;
    const T* const known = x.data + left_ * side;
    const int warps = vector_length() / warp_size;
    if (top_ += warps; top_ * side >= a_.rows) {
      ++left_;
      top_ = left_ + ((own_warp() - left_) % warps + warps) % warps;
    }
    buffer_ ^= 1;
    fetch();
    finish_earlier_copies<1>();
    warp_.sync();

    const auto entry = [&](int j) { return conjugate_if(form_.conjugated, tile[j][lane]); };
    T rest[Sides];
    unrolled<Sides>([&](int s) { rest[s] = own[s * x.cols]; });
    if constexpr (OnDiagonal) {
      const Reciprocal<T> over(form_.unit ? T(1) : entry(lane));
      for (int j = 0; j < height - 1; ++j) {
        const T factor = -entry(j);
        unrolled<Sides>([&](int s) {
          const T found = warp_.from(j, over(rest[s]));
          if (lane > j) rest[s] = mul_add(factor, found, rest[s]);
        });
      }
      unrolled<Sides>([&](int s) { rest[s] = over(rest[s]); });
    } else {
      unrolled<side>([&](int j) {
        unrolled<Sides>(
            [&](int s) { rest[s] = mul_add(T(-entry(j)), known[s * x.cols + j], rest[s]); });
      });
    }
    warp_.sync();
    if (lane == warp_.lane()) unrolled<Sides>([&](int s) { own[s * x.cols] = rest[s]; });
    warp_.sync();
  }

  LaneGroup<warp_size> warp_;
  Matrix<const T> a_;
  TriangleOf form_;
  Tile* tiles_;
  int top_ = own_warp();  // of the tile that is on its way, in tiles
  int left_ = 0;
  int buffer_ = 0;
};

/// A block takes up to `Sides` columns of one B.
template <Scalar T, int Sides>
struct StreamedTriangleKernel {
  using Stream = TileStream<T, Sides>;
  static constexpr int max_threads = 512;
  static constexpr int min_blocks = 1;
  Job<Substitute<T>> job;

  KOBALT_FUNCTION int strips() const { return divide_up(shape_of(job.x.b).cols, Sides); }
  KOBALT_FUNCTION int pitch() const { return (shape_of(job.x.b).rows + 3) / 4 * 4; }

  /// Where the batch is too short to fill the GPU, several warps share a matrix.
  Grid grid(const Space& space, std::size_t shared) const {
    constexpr std::size_t each = 2 * sizeof(typename Stream::Tile);
    const std::size_t common = (sizeof(T) * Sides + 2 * sizeof(int)) * pitch();
    const std::int64_t tasks = job.x.b.count * strips();
    const auto fit = static_cast<std::int64_t>(shared > common ? (shared - common) / each : 0);
    const auto warps = static_cast<int>(std::clamp<std::int64_t>(
        smaller(fit, fit * multiprocessors(space) / larger<std::int64_t>(tasks, 1)), 1,
        smaller(divide_up(pitch(), Stream::side), max_threads / warp_size)));
    return {tasks, warps * warp_size, common + warps * each};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const Substitutions<T>& plan = job.routine.plan;
    const Problem<Substitute<T>> given = problem_at(job, task / strips());
    const int n = given.a.rows;
    Matrix<T> b = given.b.from(0, static_cast<int>(task % strips()) * Sides);
    b.cols = smaller(b.cols, Sides);
    const Block block;
    const auto each_entry = [&](const auto& f) {
      block.for_each(n, [&](int i) { in_order<Sides>(b.cols, [&](int s) { f(i, s); }); });
    };
    if (is_just(plan.alpha, 0)) return each_entry([&](int i, int s) { b(i, s) = T(0); });

    auto* const tiles = static_cast<typename Stream::Tile*>(shared);
    const Matrix<T> x{&tiles[2 * vector_length() / warp_size][0][0], Sides, pitch(), pitch(), 1};
    int* const pivots = reinterpret_cast<int*>(&x(Sides, 0));
    int* const sources = pivots + pitch();
    const bool exchanges = given.pivots.rows > 0;
    bool valid = true;
    for (int pass = 0; pass < (plan.twice ? 2 : 1); ++pass) {
      const TriangleOf form = pass == 0 ? plan.first : plan.second;
      Stream stream(given.a, form, tiles);
      if (pass == 0) {
        if (exchanges) valid = trace(given.pivots.col(0), pivots, sources);
        each_entry([&](int i, int s) {
          const T entry = b(exchanges && !plan.exchanges_last ? sources[i] : i, s);
          x(s, form.lower ? i : n - 1 - i) =
              is_just(plan.alpha, 1) ? entry : product(plan.alpha, entry);
        });
      } else if (form.lower != plan.first.lower) {
        each_entry([&](int i, int s) {
          if (i < n / 2) Kokkos::kokkos_swap(x(s, i), x(s, n - 1 - i));
        });
      }
      block.sync();
      stream.solve(x);
    }
    const bool forwards = (plan.twice ? plan.second : plan.first).lower;
    each_entry([&](int i, int s) {
      T entry = x(s, forwards ? i : n - 1 - i);
      set_nan_if(!valid, entry);
      b(exchanges && plan.exchanges_last && valid ? sources[i] : i, s) = entry;
    });
  }

 private:
  /// Finds the row that the exchanges bring to each place, and says whether all pivots are rows.
  __device__ static bool trace(Vector<const int> given, int* pivots, int* sources) {
    bool beyond = false;
    Block{}.for_each(given.size, [&](int k) {
      pivots[k] = given[k];
      beyond = beyond || pivots[k] < 0 || pivots[k] >= given.size;
    });
    beyond = PanelWorker::any(beyond);
    Block{}.for_each(given.size, [&](int i) {
      int row = i;
#pragma unroll 8
      for (int k = beyond ? -1 : given.size - 1; k >= 0; --k) {
        const int place = pivots[k];
        row = row == k ? place : (row == place ? k : row);
      }
      sources[i] = row;
    });
    return !beyond;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

template <class B, Scalar T>
bool launch_streamed_triangle(B /*bucket*/, const char* label, const gpu::Space& space,
                              const Job<Substitute<T>>& job) {
  using Streams = gpu::StreamedTriangleKernel<T, B::cols>;
  const Streams kernel{job};
  return gpu::launch_if_fits(
      label, space, kernel.grid(space, gpu::shared_available<Streams>(label, space)), kernel);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
