// A block on one large matrix, which it takes in panels: the worker, its shared memory, and its
// loops. The matrix may lie in device memory, so each loop keeps several loads in flight.
#pragma once

#include <array>

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/row_scaling.hpp"
#include "kobalt/worker/block.hpp"

// A large step, which a kernel compiles once.
#define KOBALT_PANEL_STEP __device__ __attribute__((noinline))

namespace kobalt::impl::inline KOBALT_ABI {

/// The columns of a panel. A thread keeps one of its rows in registers.
template <Scalar T>
inline constexpr int panel_columns = ComplexNumber<T> ? 16 : 32;

/// With AMD's wavefronts of 64, a step that is not inlined may take all the registers of a SIMD
/// unit. So a block has one wavefront for each of the four.
inline constexpr int most_panel_threads = warp_size == 64 ? 4 * warp_size : 512;
inline constexpr int most_panel_warps = most_panel_threads / warp_size;

/// The loads that a thread has in flight in a pass over a whole matrix.
template <class T>
inline constexpr int loads_in_flight = sizeof(T) > 8 ? 8 : 16;

KOBALT_INLINE int own_warp() { return vector_lane() / warp_size; }

/// The block's one object of a type, which is never constructed.
template <class Room>
__device__ __forceinline__ Room& shared_room() {
  alignas(16) __shared__ char bytes[sizeof(Room)];
  return reinterpret_cast<Room&>(bytes);
}

/// The same for those steps on a panel of T that need much, and so take turns in one room.
template <Scalar T, class Room>
__device__ __forceinline__ Room& panel_room() {
  using Bytes = std::array<char, sizeof(T) * 32 * panel_columns<T> + 1024>;
  static_assert(sizeof(Room) <= sizeof(Bytes));
  return reinterpret_cast<Room&>(shared_room<Bytes>());
}

/// A thread's share of a matrix's entries, in which neighbouring threads have neighbours in a row.
class EntryWalk {
 public:
  int i = 0;
  int j = 0;
  std::int64_t left = 0;

  KOBALT_INLINE explicit EntryWalk(Shape shape) : cols_(larger(shape.cols, 1)) {
    const int threads = vector_length();
    i = vector_lane() / cols_;
    j = vector_lane() % cols_;
    down_ = threads / cols_;
    along_ = threads % cols_;
    left = (std::int64_t{shape.rows} * shape.cols - vector_lane() + threads - 1) / threads;
  }
  KOBALT_INLINE void advance() {
    const bool wraps = j >= cols_ - along_;
    i += wraps ? down_ + 1 : down_;
    j += wraps ? along_ - cols_ : along_;
    --left;
  }

 private:
  int cols_;
  int down_ = 0;
  int along_ = 0;
};

struct PanelWorker : Block {
  void* spare = nullptr;  ///< a panel with the routine's `refined_rows`, if it has any

  template <class F>
  __device__ __forceinline__ void each_entry(Shape shape, const F& f) const {
    const auto visit = [&](EntryWalk& walk) {
      f(walk.i, walk.j);
      walk.advance();
    };
    EntryWalk walk(shape);
    KOBALT_NO_UNROLL
    while (walk.left >= 4) unrolled<4>([&](int /*turn*/) { visit(walk); });
    KOBALT_NO_UNROLL
    while (walk.left > 0) visit(walk);
  }

  /// The largest of the threads' values.
  template <class X>
  __device__ __forceinline__ X largest(X own) const {
    auto& of_warp = shared_room<X[most_panel_warps]>();
    own = largest_across<1, warp_size>(LaneGroup<warp_size>{}, own);
    if (vector_lane() % warp_size == 0) of_warp[own_warp()] = own;
    sync();
    own = of_warp[0];
    for (int warp = 1; warp < vector_length() / warp_size; ++warp) own = larger(own, of_warp[warp]);
    sync();
    return own;
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): never called as a Block
  __device__ __forceinline__ int largest_field(int own) const { return largest(own); }
  /// Whether `condition` holds on any thread. It is a barrier too.
  __device__ __forceinline__ static bool any(bool condition) {
    return __syncthreads_or(condition ? 1 : 0) != 0;
  }
};

template <class X, class F>
__device__ __forceinline__ X largest_for_all(const PanelWorker& worker, int n, const F& raise) {
  X own(0);
  worker.for_each(n, [&](int i) { raise(i, own); });
  return worker.largest(own);
}

template <class T>
KOBALT_INLINE bool lies_in_rows(Matrix<T> a) {
  return larger(a.col_stride, -a.col_stride) <= larger(a.row_stride, -a.row_stride);
}

/// The range of the largest exponent fields of a's rows. A warp takes several at once, and of each
/// only the entries from `least` to `most` places right of the diagonal.
template <Scalar T>
KOBALT_PANEL_STEP FieldRange<T> scan_rows(Matrix<const T> a, int least, int most) {
  constexpr int at_once = loads_in_flight<T>;
  const LaneGroup<warp_size> warp;
  FieldRange<T> range;
  for (int top = own_warp() * at_once; top < a.rows; top += vector_length() / warp_size * at_once) {
    const int last = smaller(int{at_once}, a.rows - top) - 1;
    int fields[at_once] = {};
    KOBALT_NO_UNROLL
    for (int j = warp.lane(); j < a.cols && j - top - last <= most; j += warp_size) {
      const T* entry = &a(top, j);
      T loaded[at_once] = {};
      unrolled<at_once>([&](int t) {
        if (t <= last && j - top - t >= least && j - top - t <= most) loaded[t] = *entry;
        entry += a.row_stride;
      });
      unrolled<at_once>([&](int t) { fields[t] = larger(fields[t], exponent_field(loaded[t])); });
    }
    in_order<at_once>(last + 1,
                      [&](int t) { range.take(static_cast<int>(warp.largest(fields[t]))); });
  }
  const PanelWorker worker;
  constexpr int special = Format<Real<T>>::special;
  return {special - worker.largest(special - range.least), worker.largest(range.most)};
}

template <Scalar T>
__device__ __forceinline__ FieldRange<T> row_tops(const PanelWorker& /*worker*/,
                                                  Matrix<const T> a) {
  return scan_rows(a, -a.rows, a.cols);
}

template <class E>
  requires Scalar<std::remove_const_t<E>>
__device__ __forceinline__ int largest_exponent(const PanelWorker& /*worker*/, Matrix<E> a,
                                                Entries which = Entries::all) {
  const bool lower = which == Entries::lower;
  const bool by_rows = smaller(a.rows, a.cols) < 8 ? a.cols > a.rows : lies_in_rows(a);
  const Matrix<const E> lines = (by_rows ? a : a.transposed()).as_const();
  return scan_rows(lines, lower && !by_rows ? 0 : -lines.rows, lower && by_rows ? 0 : lines.cols)
      .most;
}

/// to(i, j) = value(i, j), `by_rows` or by columns, with the loads of several entries before their
/// stores.
template <int AtOnce = 8, class T, class Value>
__device__ __forceinline__ void assign_entries(Matrix<T> to, Entries which, bool by_rows,
                                               const Value& value) {
  KOBALT_NO_UNROLL
  for (EntryWalk walk(by_rows ? to.shape() : to.transposed().shape()); walk.left > 0;) {
    T values[AtOnce] = {};
    T* places[AtOnce] = {};
    unrolled<AtOnce>([&](int t) {
      const int i = by_rows ? walk.i : walk.j;
      const int j = by_rows ? walk.j : walk.i;
      // An entry that is not wanted has a stand-in, so that no load waits for a branch.
      const bool wanted = walk.left > 0 && (which == Entries::all || j <= i);
      values[t] = value(wanted ? i : 0, wanted ? j : 0);
      places[t] = wanted ? &to(i, j) : nullptr;
      walk.advance();
    });
    unrolled<AtOnce>([&](int t) {
      if (places[t] != nullptr) *places[t] = values[t];
    });
  }
}

template <class T>
KOBALT_PANEL_STEP void copy_matrix(const PanelWorker& /*worker*/, Matrix<const T> from,
                                   Matrix<T> to, Entries which = Entries::all) {
  assign_entries<loads_in_flight<T>>(to, which, lies_in_rows(to),
                                     [&](int i, int j) { return from(i, j); });
}

/// A row of a panel, or a column beside one, in a thread's registers. Each step of elimination
/// takes its first entry and moves the others up, so one rolled loop serves all steps.
template <Scalar T>
struct PanelLine {
  T x[panel_columns<T>] = {};

  __device__ __forceinline__ void load(Vector<T> from) {
    in_order<panel_columns<T>>(from.size, [&](int i) { x[i] = from[i]; });
  }
  /// Subtracts `factor` times y from the first `Live` entries, and drops the first.
  template <int Live>
  __device__ __forceinline__ void eliminate(const T& factor, const T* y) {
    unrolled<Live - 1>([&](int i) { x[i] = mul_add(T(-factor), y[i + 1], x[i + 1]); });
  }
};

/// step(t, fixed<Live>) for 0 <= t < steps, where `Live` is at least `steps` - t.
template <int Live, class Step>
__device__ __forceinline__ void in_narrowing_steps(int steps, const Step& step, int t = 0) {
  KOBALT_NO_UNROLL
  for (; steps - t > Live - 8; ++t) step(t, std::integral_constant<int, Live>{});
  if constexpr (Live > 8) in_narrowing_steps<Live - 8>(steps, step, t);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
