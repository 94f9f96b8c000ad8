// What a routine is made of. docs/developing.md walks through one.
//
// A routine is a struct that derives from `Routine`, and whose data are its options. It has
//   name                      for messages and profilers
//   Operands<Of, X>           its operands, as `Of<X>`: batches, or one problem's matrices. Vectors
//                             are columns. The one called `a` is the matrix that it works on
//   each(f, x...)             f(use, the same operand of each x...), in the order of the arguments
//   shape_error(x)            the first rule that their shapes break
//   general(worker, x, work)  its algorithm, for any worker and number type
//   choose(chooser)           its kernels, and when each runs; see choose.hpp
//
// A kernel that is more than `general` takes its code from one of these types of the routine's. B
// is a `StaticBucket`, and K a `Known`.
//   ClosedForm   attempt<n>(routine, x, result, proceed), which writes only if `proceed(mask)` of
//                the matrices that it is right for
//   InLine       run<K, B>(routine, x)
//   Registers    run<B>(routine, x, work); it derives from `InRegisters`
//   OnLanes      run<B>(group, routine, x, work), by one group of lanes
//   OnAllGroups  run<B>(worker, routine, x, work), by all of the worker's groups
//   OnAnyWorker  run<K>(worker, routine, x, work), as the last resort in place of `general`
//
// The kernels that work in panels on a GPU ask for these, if it has them.
//   panel_breadth(x)  the threads that suit them in a long batch, in place of its `breadth`
//   refined_rows(x)   the rows of the solutions that it refines a panel at a time
//
// A routine whose last resort on a CPU rounds as its packs do, and overwrites one matrix, has
//   order_rounded_as_packs(x)  what `is_short_batch` takes as the order, or 0 where it does not
//
// It crosses into the compiled library, so it stands outside the inline namespace.
#pragma once

#include "kobalt/call/choose.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/core/numerics_types.hpp"
#include "kobalt/core/result.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl {

/// What may be done to the matrix `a`, if it is an input.
enum class Ownership : unsigned char {
  borrowed,     ///< it must be left as it is
  overwritten,  ///< the caller has given it up, and may then have lent less workspace
  staged        ///< it is the library's own copy
};

/// The members that a routine need not state.
struct Routine {
  /// Whether it has an `Info` for each matrix.
  static constexpr bool reports = true;
  /// Whether only the lower triangle of `a` is read and written.
  static constexpr bool lower_only = false;
  /// Whether running it on dual numbers gives right derivatives.
  static constexpr bool differentiable = false;
  /// Whether its kernels make only a first try, and leave some matrices to its `fallback`; see
  /// fallback.hpp.
  static constexpr bool has_fallback = false;
  /// Whether every kernel of the batch level is right with an output in the very place of an input.
  static constexpr bool works_in_place = false;
  /// Whether `overwrite(a)` means anything to it.
  static constexpr bool may_overwrite = false;
  /// Whether its results are numbers, of which each of a user's threads has its own.
  static constexpr bool gives_numbers = false;
  /// Whether a team can share the work on packs. Otherwise one of its threads does it all.
  static constexpr bool spreads_packs = false;
  /// Whether its kernels gain by one static extent without the other.
  static constexpr bool uses_each_extent = false;

  /// The scalars of `work` that an in-kernel call needs, if it takes any.
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& /*x*/, Ownership /*of_a*/) {
    return 0;
  }
  /// The scalars that its `fallback` needs beside a staged problem.
  template <class X>
  KOBALT_INLINE static constexpr std::size_t fallback_workspace(const X& /*x*/) {
    return 0;
  }
  /// The checked operands as the kernels want them.
  template <class X>
  KOBALT_INLINE static X oriented(const X& x) {
    return x;
  }
  /// The shape by which a kernel is chosen.
  template <class X>
  KOBALT_INLINE static Shape size(const X& x) {
    return shape_of(x.a);
  }
  /// Adds what its `choose` must know beside that shape.
  template <class X>
  KOBALT_INLINE static void describe(const X& /*x*/, Task& /*task*/) {}
  /// The kernel of a GPU's second launch.
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) { c.otherwise(Kernel::block); }
  /// The largest order at which a thread of a GPU's batch level runs `FallbackInRegisters`.
  static constexpr int fallback_in_registers = 0;
  /// For an SVD that it starts from.
  KOBALT_INLINE static IterationOptions iteration() { return {}; }
  /// The lanes that `general` can keep busy.
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return larger(x.a.rows, x.a.cols);
  }
};

/// A routine on a whole batch.
template <class R>
struct Job {
  R routine;
  typename R::template Operands<Batch> x;
  Batch<Info> info{};
};

inline namespace KOBALT_ABI {

KOBALT_INLINE bool is_valid(Op op) { return op == Op::none || op == Op::adjoint; }

enum class Form : unsigned char {
  matrix,
  factor,   ///< a matrix that may be `kobalt::none`
  columns,  ///< right-hand sides or solutions: a matrix or a vector
  vector,
  number
};

/// The rows of band storage that count.
struct BandRows {
  bool is_band = false;
  Band band{-1, 0};    ///< of gbtrf's form; a negative `lower` stands for all rows of pbtrf's
  bool fills = false;  ///< the rows for the fill-in are written, but not read
};

/// What a routine does with an operand.
template <Form F>
struct Use {
  static constexpr Form form = F;
  const char* name;
  bool read;
  bool written;
  Part part = Part::whole;       ///< that it touches
  Entries moved = Entries::all;  ///< that a kernel's copy takes in
  BandRows rows{};

  KOBALT_INLINE Use only(Part touched) const { return {name, read, written, touched}; }
  KOBALT_INLINE Use lower() const { return {name, read, written, Part::lower, Entries::lower}; }
  KOBALT_INLINE Use in_band(Band band, bool fills) const {
    return {name, read, written, part, moved, {true, band, fills}};
  }
  KOBALT_INLINE Use in_lower_band() const { return {name, read, written, part, moved, {true}}; }
};

template <Form F = Form::matrix>
KOBALT_INLINE Use<F> input(const char* name) {
  return {name, true, false};
}
template <Form F = Form::matrix>
KOBALT_INLINE Use<F> output(const char* name) {
  return {name, false, true};
}
template <Form F = Form::matrix>
KOBALT_INLINE Use<F> in_place(const char* name) {
  return {name, true, true};
}

/// The workspace of one problem.
template <class T>
struct Work {
  static constexpr bool is_copy = false;
  Arena<T> arena{nullptr};
  Ownership of_a = Ownership::borrowed;

  /// Where the input `a` may be worked on: in its own place, or in the arena.
  KOBALT_INLINE Matrix<T> place_for(Matrix<const T> a) {
    return of_a == Ownership::borrowed ? arena.matrix(a.rows, a.cols) : writable(a);
  }
  /// The same, with a's entries in it.
  template <Worker W>
  KOBALT_INLINE Matrix<T> copy_of(const W& worker, Matrix<const T> a) {
    const Matrix<T> own = place_for(a);
    if (of_a == Ownership::borrowed) {
      copy_matrix(worker, a, own);
      worker.sync();
    }
    return own;
  }
  /// Runs `store` for a result that each of a user's threads has a place for.
  template <Worker W, class Store>
  KOBALT_INLINE void store_own(const W& worker, const Store& store) const {
    of_a == Ownership::staged ? worker.once(store) : store();
  }
};

/// The same for a problem that is the library's own copy. `original()` gives its inputs as they
/// were, which may cost another copy.
template <class T, class Original>
struct CopyWork : Work<T> {
  static constexpr bool is_copy = true;
  Original original;
  KOBALT_INLINE CopyWork(Arena<T> workspace, const Original& inputs)
      : Work<T>{workspace, Ownership::staged}, original(inputs) {}
};

/// The routine's algorithm with every loop unrolled, for `Kernel::registers`.
struct InRegisters {
  /// Whether it reads none of the operands that it writes.
  static constexpr bool only_writes = false;

  template <class B, class R, class X, class Lent>
  KOBALT_INLINE static auto run(const R& routine, const X& x, const Lent& work) {
    return routine.general(Unrolled<B::order>{}, x, work);
  }
};

// The batch level may stage a problem: copy it into a pack or into shared memory. Each operand then
// gets a place of its own, unless the routine has a `stage` and a `staged_size` that say otherwise.

/// Scalars for one of the batch's matrices, by rows or by columns.
KOBALT_INLINE std::size_t staged_size_of(const Layout& batch) {
  const auto [m, n] = shape_of(batch);
  return larger(Arena<char>::matrix_size(m, n), Arena<char>::matrix_size(n, m));
}

/// A place for one of them.
template <Worker W, Number X>
KOBALT_INLINE Matrix<X> stage_matrix(const W& /*worker*/, Arena<X>& arena, const Layout& batch) {
  return matrix_for<W>(arena, shape_of(batch));
}

/// The `breadth` of Householder reflectors: a column a lane, or a long column a warp.
KOBALT_INLINE std::int64_t reflector_breadth(const Layout& a) {
  return larger(a.cols, a.rows > 4 * a.cols ? a.rows / 2 : 0);
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
