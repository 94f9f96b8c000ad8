// The kinds of entry in a routine's list of kernels. Every caller goes down that list, and runs the
// first entry that suits its worker, the scalar type and the shape: in_kernel.hpp does so for a
// user's kernel, and src/ for a batch. An entry derives from one of these, and replaces what it
// must.
#pragma once

#include "kobalt/call/fallback.hpp"
#include "kobalt/kernel/lane_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class... Entries>
struct List {};

template <class... First, class... Second>
List<First..., Second...> operator+(List<First...> first, List<Second...> second);
template <class First, class Second>
using Joined = decltype(First{} + Second{});

enum class Wanted : unsigned char { no, yes, either };

/// What the types of a call's operands say. The extents are the routine's `size`, or 0 where
/// unknown.
template <int Rows = 0, int Cols = 0, Wanted MatrixOut = Wanted::either>
struct Known {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr Wanted matrix_out = MatrixOut;
  static constexpr bool is_static = Rows > 0 && Cols > 0;
  static constexpr bool has_work = true;
};

/// The same for the matrix or its transpose, whichever is at least as tall as it is wide.
template <class K, Wanted MatrixOut>
using KnownTall = Known<larger(K::rows, K::cols), smaller(K::rows, K::cols), MatrixOut>;

struct Kernel {
  /// The calls that it is compiled for: those that have a matrix among their results, such as U or
  /// an X of several columns, or the others.
  static constexpr Wanted matrix_out = Wanted::either;

  /// Any condition beyond its size.
  template <class R, class X>
  KOBALT_INLINE static constexpr bool takes(const R& /*routine*/, const X& /*x*/) {
    return true;
  }
};

/// The routine's algorithm, on any worker. At the batch level that is a CPU thread with a pack, or
/// a GPU block. It ends each list.
struct General : Kernel {
  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static auto run(const W& worker, const R& routine, const X& x, Work<T> work) {
    return screened_general(worker, routine, x, work);
  }
};

/// The largest n for which n x n entries of type T are within so many bytes.
template <class T>
KOBALT_INLINE constexpr int side_within(std::size_t bytes) {
  int n = 0;
  while (n < 8 && sizeof(T) * (n + 1) * (n + 1) <= bytes) ++n;
  return n;
}

/// Short code for one thread, mostly for tiny static shapes, which becomes part of its caller at
/// any level of optimisation. It stands first in its list, and has `suits<K, T>()` and
/// `attempt<K>(routine, x, report)`, which says whether it took the problem.
struct InLine : Kernel {};

/// Such a kernel for n x n. `Formula` has `has<T>` and `attempt_at<n>`. It declines where a cheap
/// test cannot show it safe, and has then written nothing.
template <class Formula>
struct ClosedForm : InLine {
  static constexpr int most = 4;

  template <class K, class T>
  KOBALT_INLINE static constexpr bool suits() {
    return K::rows == K::cols && K::rows >= 2 && K::rows <= most && Formula::template has<T>;
  }
  template <class K, class R, class X>
  KOBALT_INLINE static bool attempt(const R& routine, const X& x, Report& report) {
    return Formula::template attempt_at<K::rows>(routine, x, report);
  }
};

template <class Entry>
inline constexpr bool is_closed_form = false;
template <class Formula>
inline constexpr bool is_closed_form<ClosedForm<Formula>> = true;

struct OneThread : Kernel {};

/// One thread, with an n x n `a` in its registers and every loop unrolled.
template <class T, int CpuBatch, int GpuBatch, int Live = 2>
struct InRegisters : OneThread {
  // The largest n in a user's kernel, with static extents,
  static constexpr int cpu = side_within<T>(288);
  static constexpr int gpu = side_within<T>(512);
  // and at the batch level, for a matrix a SIMD lane or a GPU thread.
  static constexpr int cpu_batch = CpuBatch;
  static constexpr int gpu_batch = GpuBatch;
  /// What it holds at once, in halves of a matrix.
  static constexpr int live = Live;
  /// A bit for each n that a user's thread takes with run-time extents too.
  static constexpr int common = 0;
  /// Whether it reads none of the operands that it writes.
  static constexpr bool only_writes = false;
  /// Whether other static shapes of as many entries count.
  static constexpr bool oblong = false;

  template <int N, class R, class X, class Lent>
  KOBALT_INLINE static auto run(const R& routine, const X& x, const Lent& work) {
    return routine.general(Unrolled<N>{}, x, work);
  }
};

/// For LU, which also holds a column: its pivots, or one right-hand side.
template <class T>
using EliminationInRegisters =
    std::conditional_t<RealNumber<T>, InRegisters<T, 4, 6>, InRegisters<T, 2, 4, 3>>;

/// For Jacobi's method. Past 4, a CPU does better with the QR iteration.
template <class T, int CpuBatch, int Live>
struct JacobiInRegisters : InRegisters<T, CpuBatch, 4, Live> {
  static constexpr int cpu = 4;
  static constexpr int gpu = larger(side_within<T>(512), 4);
};

/// A group of GPU lanes, which loads its own operands and needs no other memory: `kobalt::lanes`,
/// a team's first warp, or a group of the batch level. It has `holds<T, Fit>()`, which says whether
/// it can be compiled for that, and `run<Fit>(group, routine, x, work)`.
struct OnLanes : Kernel {
  /// Whether `run` takes the whole worker instead, to share the matrix among all its groups.
  static constexpr bool shares = false;
  /// Whether it takes matrices beyond the bound of its fit.
  static constexpr bool unbounded = false;
  template <class T, class F>
  static constexpr bool needs_work = false;
  /// Any condition on the operands that depends on the fit.
  template <class F, class X>
  KOBALT_INLINE static bool takes_on(const X& /*x*/) {
    return true;
  }
  /// The batch level launches the first of these that holds the matrix, if that has more than
  /// `batch_from` columns.
  template <class T>
  using BatchFits = List<>;
  static constexpr int batch_from = 0;
  /// Blocks of 128 lanes that should share a multiprocessor there.
  template <class T, class F>
  static constexpr int batch_blocks() {
    return 3;
  }
};

// The rest need memory or launches of their own, so only the batch level can run them.

/// An `OnLanes` entry's kernel, for an `a` of double with contiguous rows, and more than `From`
/// columns.
template <class Entry, int From, class... Fits>
struct OnContiguousRows : Kernel {};
/// An `OnLanes` entry's first try at that fit, with its workspace in shared memory. In single
/// precision, a block is faster.
template <class Entry, class F>
struct WithSharedWork : Kernel {};
/// The algorithm on 2 to 32 GPU lanes that hold its rows, in shared memory, up to 32 x 32.
struct StagedRows : Kernel {};
/// The algorithm on 8 to 32 GPU lanes, in shared memory, up to a `breadth` of 32.
struct StagedLanes : Kernel {
  /// Blocks of 64 lanes that should share a multiprocessor.
  static constexpr int blocks = 12;
  /// The columns that a lane keeps in its registers, and a block's most bytes of shared memory.
  static constexpr int columns_held = 1;
  static constexpr std::size_t most_shared = std::size_t{40} * 1024;
};
/// The same for elimination and substitution, which need fewer registers than reflectors do.
template <class T>
struct LightStagedLanes : StagedLanes {
  static constexpr int blocks = sizeof(T) > 8 ? 12 : 16;
  static constexpr int columns_held = 0;
};
/// The same for long iterations, which need more.
struct RoomyStagedLanes : StagedLanes {
  static constexpr int blocks = 8;
  static constexpr int columns_held = 0;
};
/// The same for the sweeps of lane_graded.hpp, which take as many registers as so many columns.
template <int Columns>
struct GradedStagedLanes : StagedLanes {
  static constexpr int columns_held = Columns;
  static constexpr std::size_t most_shared = std::size_t{56} * 1024;
};
/// Reflectors on GPU lanes that hold whole columns, and pass them through shared memory, to 32
/// x 32.
struct StagedColumns : Kernel {};
/// Reflectors in the registers of a GPU block, a strip of columns at a time, to 2048 rows.
struct BlockStrips : Kernel {};
/// The algorithm on one CPU thread with SIMD along its columns, where they are long enough.
struct AlongColumns : Kernel {
  /// Any matrix with more rows and columns than this counts.
  static constexpr int beyond = 96;
};
/// Several launches on a GPU: reduction to two diagonals, its vectors, and the iteration.
struct InPhases : Kernel {};
/// The batch level's SVD into workspace, and then the routine's `finish`.
struct AfterBatchSvd : Kernel {};
/// The batch level's `eigh`, and then the routine's `finish`.
struct AfterBatchEigh : Kernel {};
/// On a GPU, the batch level's `eigh` between two launches; see around_eigh.hpp.
struct AroundBatchEigh : Kernel {};

}  // namespace kobalt::impl::inline KOBALT_ABI
