// How a call's kernel is chosen. Each routine has one plain function, `choose(Chooser&)`, which
// names its candidates in order of preference. The first that suits the task runs.
//
// That function also runs at compile time, to list the kernels that must be compiled. So it may
// branch only on the `Site`. What depends on the `Task` goes into the arguments of `consider`.
// In a user's kernel, all but those conditions must fold away: any loop there is unrolled.
#pragma once

#include "kobalt/call/kernel.hpp"
#include "kobalt/core/matrix.hpp"
#include "kobalt/core/number.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

enum class Level : unsigned char {
  thread,
  lanes,
  team,
  cpu_batch,
  gpu_batch,
  gpu_fallback,  ///< the second launch, for the matrices that the first one doubted
  other_batch
};

enum class Wanted : unsigned char { no, yes, either };

struct NumberKind {
  int bytes = 0;
  bool is_complex = false;
  bool is_built_in = false;  ///< float, double, or complex of those
  bool is_custom = false;    ///< a type of the user's
  bool is_pack = false;      ///< of a built-in type, whose `bytes` it has

  template <class T>
  KOBALT_INLINE static constexpr NumberKind of() {
    return {static_cast<int>(sizeof(Lane<T>)), ComplexNumber<T>, Scalar<T>, CustomNumber<T>,
            Packed<T>};
  }
  KOBALT_INLINE constexpr bool is_built_in_real() const { return is_built_in && !is_complex; }
  KOBALT_INLINE constexpr bool is_double() const { return is_built_in_real() && bytes == 8; }
  /// The bytes of a real or an imaginary part.
  KOBALT_INLINE constexpr int part_bytes() const { return is_complex ? bytes / 2 : bytes; }
};

/// What is known of a call when it is compiled.
struct Site {
  Level level = Level::thread;
  NumberKind number{};
  /// The lanes of each of the worker's groups, or 0. At the batch level, those of a warp or a pack.
  int lanes = 0;
  int narrow_lanes = 0;         ///< those of the packs that a CPU has for a short batch, or 0
  bool has_fallback = false;    ///< the routine has one
  bool sums_in_double = false;  ///< the GPU has a GEMM that does so for this type

  // The rest describe a call in a user's kernel.
  bool on_gpu = false;
  bool delegates = false;              ///< a team gains by leaving a tiny problem to one thread
  Shape known{0, 0};                   ///< the static extents of the routine's `size`, or 0
  int known_terms = 0;                 ///< and of the sums of a product
  Wanted matrix_out = Wanted::either;  ///< whether an output is a matrix
  bool has_work = true;

  bool declined = false;  ///< by a closed form, which must not be tried again

  KOBALT_INLINE constexpr bool is_batch() const { return level >= Level::cpu_batch; }
  KOBALT_INLINE constexpr bool is_static() const { return known.rows > 0 && known.cols > 0; }
};

/// What is known only when the call runs. A matrix must have the same result in a batch of any
/// length, so kernels that round differently are never told apart by that length.
struct Task {
  Shape size{0, 0};       ///< the routine's `size`
  bool has_lanes = true;  ///< a team has at least one whole group

  // A routine's `describe` fills in those that it needs.
  int sides = 0;  ///< right-hand sides
  Shape u{0, 0};
  Shape vh{0, 0};
  bool forms_q = false;
  bool stops_early = false;  ///< the caller has set a tolerance, or a low cap on the sweeps
  std::size_t window = 0;    ///< the scalars of a CPU's windows on a band
  int band_rows_read = 0;    ///< in all passes together

  // The batch level fills in the rest.
  Shape a{0, 0};
  std::int64_t breadth = 0;   ///< the lanes that the algorithm can keep busy
  std::size_t staged = 0;     ///< the scalars of a copy of the problem, with its workspace
  std::size_t workspace = 0;  ///< the scalars of its workspace, if it stays where it lies
  /// On a CPU, the matrices for each thread.
  std::int64_t per_thread = std::numeric_limits<std::int64_t>::max();
  bool contiguous_rows = false;  ///< of A; in a product, of all operands and without gaps
  bool interleaved = false;      ///< the batch's own index runs fastest in the output
  bool a_by_columns = false;  ///< in a product, A's columns are nearer to contiguous than its rows
  bool b_by_columns = false;
  bool shared_a = false;        ///< one A serves the whole batch
  bool shared_factors = false;  ///< and one list of pivots, for more than one problem
  bool ragged = false;          ///< a product has several shapes
  bool fast_double = false;     ///< the GPU's double precision is half as fast as its single
};

/// The kernels that are compiled for a site.
struct Candidates {
  Choice at[40]{};
  int count = 0;
};

class Chooser {
 public:
  const Site site;
  const Task task;

  /// With a `forced` kernel, only that and the last resort can be chosen. The candidates before
  /// `first` are passed over, and all are appended to any `list`.
  KOBALT_INLINE constexpr Chooser(const Site& where, const Task& what, Kernel forced, int first = 0,
                                  Candidates* list = nullptr)
      : site(where), task(what), forced_(forced), first_(first), list_(list) {}

  /// A kernel that is `able` to give the right result, and may be `preferred` to those that follow.
  KOBALT_INLINE constexpr void consider(Kernel kernel, const Bucket& bucket, bool able,
                                        bool preferred = true) {
    if (closed_) return;
    const bool suits = able && (forced_ == Kernel::any ? preferred : forced_ == kernel);
    if (chosen_ < 0 && suits && count_ >= first_) chosen_ = count_;
    if (list_ != nullptr) list_->at[list_->count++] = {kernel, bucket};
    ++count_;
  }
  /// A kernel that suits every task at this site, so that none after it is compiled.
  KOBALT_INLINE constexpr void take(Kernel kernel, const Bucket& bucket) {
    if (forced_ == Kernel::any || forced_ == kernel) otherwise(kernel, bucket);
  }
  /// The last resort.
  KOBALT_INLINE constexpr void otherwise(Kernel kernel, const Bucket& bucket = {}) {
    if (chosen_ < 0 && !closed_) chosen_ = count_;
    consider(kernel, bucket, false);
    closed_ = true;
  }

  /// Whether the task has entries, and is within the bucket.
  KOBALT_INLINE constexpr bool fits(const Bucket& bucket) const {
    const Shape size = task.size;
    return task.has_lanes && size.rows != 0 && size.cols != 0 && size.rows <= bucket.rows &&
           size.cols <= bucket.cols;
  }
  KOBALT_INLINE constexpr bool has_order(int n) const { return task.size == Shape{n, n}; }
  /// The place of the chosen one among the candidates.
  KOBALT_INLINE constexpr int chosen() const { return chosen_; }

 private:
  Kernel forced_;
  int first_;
  Candidates* list_;
  int count_ = 0;
  int chosen_ = -1;
  bool closed_ = false;
};

/// The candidates of routine R at `Where::site()`, under `Where::forced`.
template <class R, class Where>
struct Plan {
  KOBALT_INLINE static constexpr Chooser run(const Task& task, Kernel forced = Where::forced,
                                             int first = 0, Candidates* list = nullptr) {
    constexpr Site site = Where::site();
    Chooser chooser(site, task, forced, first, list);
    if constexpr (site.level == Level::gpu_fallback) {
      R::choose_fallback(chooser);
    } else {
      R::choose(chooser);
    }
    return chooser;
  }

  KOBALT_INLINE static constexpr Candidates list() {
    Candidates all;
    run({}, Where::forced, 0, &all);
    return all;
  }
};

template <class P>
inline constexpr Candidates candidates_of = P::list();
template <class P>
inline constexpr int candidate_count = candidates_of<P>.count;

/// The I-th candidate of a plan.
template <class P, int I>
struct Candidate {
  static constexpr Kernel kernel = candidates_of<P>.at[I].kernel;
  static constexpr Bucket bucket = candidates_of<P>.at[I].bucket;
  using Size = StaticBucket<bucket.rows, bucket.cols, bucket.lanes, bucket.bytes, bucket.blocks,
                            bucket.values_only>;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
