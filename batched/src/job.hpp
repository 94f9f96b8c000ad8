// A job as the launchers see it, whatever its routine: one problem's operands, where they lie or in
// a copy that is staged nearer to the arithmetic.
//
// A *mover* knows which matrices are at hand, and how to carry them: `load(batch, to)`,
// `store(from, batch)` and `report(outcome, info)`; and `loaded()`, if its loads do not wait. For a
// routine with a fallback it also has `any(mask)` and `store_if(mask, from, batch)`, and unless it
// moves packs, the `index()` of its matrix.
#pragma once

#include "kobalt/call/candidates.hpp"
#include "src/launch_chosen.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R, class X = typename R::Value>
using Problem = typename R::template Operands<Matrix, X>;

/// The first operand that the routine writes.
template <class R>
const Layout& first_output(const Job<R>& job, const char** name = nullptr) {
  const Layout* first = nullptr;
  job.routine.each(
      [&](const auto& use, const Layout& operand) {
        if (first != nullptr || !use.written) return;
        first = &operand;
        if (name != nullptr) *name = use.name;
      },
      job.x);
  return *first;
}

template <class R>
std::int64_t count_of(const Job<R>& job) {
  return R::reports ? job.info.count : first_output(job).count;
}

/// f(the job for at most `most` of its matrices), for the whole batch in order.
template <class R, class F>
void for_each_chunk(const Job<R>& job, std::int64_t most, const F& f) {
  for (std::int64_t first = 0; first < count_of(job); first += most) {
    const std::int64_t count = smaller(most, count_of(job) - first);
    Job<R> chunk{job.routine, job.x, range_of(job.info, first, count)};
    job.routine.each([&](const auto&, auto& operand) { operand = range_of(operand, first, count); },
                     chunk.x);
    f(chunk);
  }
}

struct MatrixAt {
  std::int64_t b;
  template <class U, class T>
  KOBALT_INLINE void operator()(const U& /*use*/, const Batch<T>& all, Matrix<T>& one) const {
    one = matrix_at(all, b);
  }
};

/// Problem b, where it lies.
template <class R>
KOBALT_INLINE Problem<R> problem_at(const Job<R>& job, std::int64_t b) {
  Problem<R> one;
  job.routine.each(MatrixAt{b}, job.x, one);
  return one;
}

/// The mover for a worker that has matrix b to itself.
template <Worker W>
struct CopyMover {
  const W& worker;
  std::int64_t b;

  template <class E, class T>
  KOBALT_INLINE void load(const Batch<E>& batch, Matrix<T> to, Entries which = Entries::all) const {
    copy_matrix(worker, matrix_at(batch, b).as_const(), to, which);
    worker.sync();
  }
  template <class T>
  KOBALT_INLINE void store(Matrix<T> from, const Batch<T>& batch,
                           Entries which = Entries::all) const {
    copy_matrix(worker, from.as_const(), matrix_at(batch, b), which);
  }
  KOBALT_INLINE void report(const Result<>& outcome, const Batch<Info>& info) const {
    worker.once([&] { scalar_at(info, b) = make_info(outcome); });
  }

  KOBALT_INLINE static bool any(bool mask) { return mask; }
  template <class T>
  KOBALT_INLINE void store_if(bool mask, Matrix<T> from, const Batch<T>& batch) const {
    if (mask) store(from, batch);
  }
  KOBALT_INLINE std::int64_t index() const { return b; }
};

/// A mover that has `load_part` may leave out what the routine does not read.
template <class Mover, Form F, class E, class T>
KOBALT_INLINE void load_operand(const Mover& mover, const Use<F>& use, const Batch<E>& all,
                                Matrix<T> own) {
  if constexpr (requires { mover.load_part(all, own, use.part, use.moved); }) {
    mover.load_part(all, own, use.part, use.moved);
  } else {
    mover.load(all, own, use.moved);
  }
}

/// The inputs of the mover's problem: where they lie, or else loaded again into `workspace`.
template <class R, class Mover, Number X>
KOBALT_INLINE Problem<R, X> reload(const Job<R>& job, const Mover& mover,
                                   [[maybe_unused]] Arena<X> workspace) {
  if constexpr (Packed<X>) {
    Problem<R, X> one;
    job.routine.each(
        [&]<class E>(const auto& /*use*/, const Batch<E>& all, [[maybe_unused]] auto& own)
            KOBALT_BODY {
              if constexpr (std::same_as<E, const typename R::Value>) {
                own = workspace.matrix(shape_of(all).rows, shape_of(all).cols).as_const();
                mover.load(all, writable(own), Entries::all);
              }
            },
        job.x, one);
    return one;
  } else {
    return problem_at(job, mover.index());
  }
}

/// Stores the outputs of a first try that left some matrix to the fallback. That one's stay as they
/// are, since they may be in its inputs' places.
template <class R, class Mover, Number X>
KOBALT_INLINE void store_the_sure(const Job<R>& job, const Mover& mover, const Problem<R, X>& one,
                                  const Mask<X>& needs_fallback) {
  job.routine.each(
      [&]<class E>(const auto& /*use*/, const Batch<E>& all, const auto& own) KOBALT_BODY {
        if constexpr (!std::is_const_v<E>) {
          if (all.rows > 0) mover.store_if(!needs_fallback, own, all);
        }
      },
      job.x, one);
}

template <class R>
concept StagesItself = requires(const Job<R>& job) { R::staged_size(job.x); };

/// The routine's algorithm, or with `Careful` its fallback, on copies of the operands in an arena
/// of `staged_size()` numbers. Packs need as many again behind that, for `reload`.
template <class R, bool Careful = false>
struct Staged : Job<R> {
  std::int64_t breadth() const {
    if constexpr (Careful && requires { R::fallback_breadth(this->x); }) {
      return R::fallback_breadth(this->x);
    } else {
      return this->routine.breadth(this->x);
    }
  }

  KOBALT_INLINE std::size_t staged_size() const {
    std::size_t size = Careful ? R::fallback_workspace(this->x) : 0;
    if constexpr (StagesItself<R>) {
      size += R::staged_size(this->x);
    } else {
      size += this->routine.workspace(this->x, Ownership::staged);
      this->routine.each(
          [&](const auto& use, const Layout& operand) {
            size += use.form >= Form::vector ? operand.rows : staged_size_of(operand);
          },
          this->x);
    }
    return size;
  }

  /// Returns which matrices it has left to the fallback.
  template <Worker W, class Mover, Number X>
  KOBALT_INLINE Mask<X> solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const R& routine = this->routine;
    const auto original = [&, behind = arena]() KOBALT_BODY {
      Arena<X> workspace = behind;
      if constexpr (Packed<X>) workspace.matrix(static_cast<int>(staged_size()), 1);
      return reload<R>(*this, mover, workspace);
    };
    const Problem<R, X> one = stage(worker, arena);
    routine.each(
        [&](const auto& use, const auto& all, const auto& own) {
          if (use.read) load_operand(mover, use, all, writable(own));
        },
        this->x, one);
    if constexpr (requires { mover.loaded(); }) mover.loaded();
    const Result<X> outcome = [&]() KOBALT_BODY -> Result<X> {
      if constexpr (Careful) {
        return routine.fallback(worker, one, CopyWork(arena, original));
      } else {
        return screened_general(worker, routine, one, CopyWork(arena, original));
      }
    }();
    if constexpr (R::reports) mover.report(outcome, this->info);
    worker.sync();
    if constexpr (R::has_fallback && !Careful) {
      if (all(outcome.needs_fallback) && Sequential<W>) return outcome.needs_fallback;
      if constexpr (R::works_in_place) {
        if (mover.any(outcome.needs_fallback)) {
          store_the_sure<R, Mover, X>(*this, mover, one, outcome.needs_fallback);
          return outcome.needs_fallback;
        }
      }
    }
    routine.each(
        [&]<class E>(const auto& use, const Batch<E>& all, const auto& own) {
          if constexpr (!std::is_const_v<E>) mover.store(own, all, use.moved);
        },
        this->x, one);
    return R::has_fallback ? outcome.needs_fallback : Mask<X>(false);
  }

 private:
  template <Worker W, Number X>
  KOBALT_INLINE Problem<R, X> stage(const W& worker, Arena<X>& arena) const {
    if constexpr (StagesItself<R>) {
      return R::stage(worker, arena, this->x);
    } else {
      Problem<R, X> one;
      this->routine.each(
          [&]<class U, class E, class Y>(const U& /*use*/, const Batch<E>& all, Matrix<Y>& own) {
            const Matrix<X> place = U::form >= Form::vector
                                        ? as_column(arena.vector(shape_of(all).rows))
                                        : stage_matrix(worker, arena, all);
            // Real numbers and indices take the start of the same memory.
            own = {reinterpret_cast<Y*>(place.data), place.rows, place.cols, place.row_stride,
                   place.col_stride};
          },
          this->x, one);
      return one;
    }
  }
};

/// An operand of an N x N problem, in a thread's registers.
template <int N>
struct Arrays {
  template <class T>
  struct Of {
    std::remove_const_t<T> square[N][N];
    std::remove_const_t<T> column[N][1];
    std::remove_const_t<T> number[1][1];

    template <Form F>
    KOBALT_INLINE auto& as() {
      if constexpr (F <= Form::factor) {
        return square;
      } else if constexpr (F == Form::number) {
        return number;
      } else {
        return column;
      }
    }
  };
};

/// The fallback for an N x N problem by a GPU thread, on copies of the operands. Its stack is
/// interleaved with its neighbours', and they are not.
template <int N, class R>
KOBALT_RARE Result<> fall_back_on_copies(R routine, Problem<R> x) {
  return on_copies<N>(routine, x, [&](Problem<R> copies) KOBALT_BODY {
    if constexpr (N <= R::fallback_in_registers) {
      copies.a = copies.a.block(0, 0, N, N);
      return R::FallbackInRegisters::template run<StaticBucket<N, N>>(routine, copies,
                                                                      Work<typename R::Value>{});
    } else {
      return run_small_fallback<N>(routine, copies);
    }
  });
}

/// `Kernel::registers` on square matrices of the bucket's order, with all operands in registers.
template <class R, class B>
struct InArrays : Job<R> {
  static constexpr int n = B::order;

  /// Returns which matrices it has left to the fallback.
  template <Number X, class Mover>
  KOBALT_INLINE Mask<X> solve(const Mover& mover) const {
    const R& routine = this->routine;
    typename R::template Operands<Arrays<n>::template Of, X> arrays;
    Problem<R, X> one;
    routine.each(
        [&]<class U>(const U& use, const auto& all, auto& array, auto& own) KOBALT_BODY {
          const auto held = slice(array.template as<U::form>());
          own = {held.data, held.rows, held.cols, held.row_stride, held.col_stride};
          if (use.read && !(R::Registers::only_writes && use.written))
            mover.load(all, array.template as<U::form>(), use.moved);
        },
        this->x, arrays, one);
    X spare[n];
    X again[Packed<X> && R::has_fallback ? 2 * Arena<X>::matrix_size(n, n) : 1];
    const auto original = [&]()
                              KOBALT_BODY { return reload<R>(*this, mover, Arena<X>(&again[0])); };
    const Result<X> outcome =
        R::Registers::template run<B>(routine, one, CopyWork(Arena<X>(&spare[0]), original));
    if constexpr (R::has_fallback && R::works_in_place) {
      if (!KOBALT_LIKELY(!mover.any(outcome.needs_fallback))) {
        mover.report(outcome, this->info);
        store_the_sure<R, Mover, X>(*this, mover, one, outcome.needs_fallback);
        return outcome.needs_fallback;
      }
    }
    routine.each(
        [&]<class U, class E>(const U& use, const Batch<E>& all, auto& array) KOBALT_BODY {
          constexpr bool optional = U::form == Form::factor;
          if constexpr (!std::is_const_v<E> && !(optional && B::values_only)) {
            if ((!optional && U::form != Form::number) || all.rows > 0)
              mover.store(array.template as<U::form>(), all, use.moved);
          }
        },
        this->x, arrays);
    if constexpr (R::reports) mover.report(outcome, this->info);
    return R::has_fallback ? outcome.needs_fallback : Mask<X>(false);
  }

  /// The fallback for matrix b, by the calling thread.
  KOBALT_INLINE void fall_back(std::int64_t b) const {
    scalar_at(this->info, b) =
        make_info(fall_back_on_copies<n>(this->routine, problem_at<R>(*this, b)));
  }
};

/// What `choose` must know of a job. A back end says whether it is `interleaved`.
template <class R, bool Careful = false>
Task task_of(const Job<R>& job) {
  const Staged<R, Careful> staged{job};
  Task task{.size = job.routine.size(job.x),
            .a = shape_of(job.x.a),
            .breadth = staged.breadth(),
            .staged = staged.staged_size(),
            .workspace = job.routine.workspace(job.x, Ownership::borrowed),
            .contiguous_rows = job.x.a.col_stride == 1,
            .shared_a = serves_all(job.x.a)};
  job.routine.describe(job.x, task);
  return task;
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt::impl {

/// Launches the kernel that the routine chooses for a checked and oriented job. Each back end's
/// launchers.hpp defines it. It is compiled once, so that one routine can be a phase of another.
template <class Space, class R>
void run_job(const char* label, const Space& space, const Job<R>& job);

}  // namespace kobalt::impl
