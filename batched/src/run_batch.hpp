// The batch level of any routine: the checks, and then the way down its list of kernels. It follows
// a back end's launchers, each a `try_launch` for one kind of entry.
#pragma once

#include "kobalt/call/batch.hpp"
#include "kobalt/routine/multiply_by_q.hpp"
#include "src/after_eigh.hpp"
#include "src/after_svd.hpp"
#include "src/input_copies.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// An entry for which this back end has no launcher.
template <class Entry, class Space, class R>
bool try_launch(const Kernel& /*kind*/, const char* /*label*/, const Space& /*space*/,
                const Job<R>& /*job*/) {
  return false;
}

/// A back end whose launchers run the fallback themselves.
template <class Space, class R>
void launch_fallback(const char* /*label*/, const Space& /*space*/, const Job<R>& /*job*/) {}

}  // namespace KOBALT_ABI

template <class Space, class R>
void run_job(const char* label, const Space& space, const Job<R>& job) {
  const auto try_entry = [&]<class Entry>(Entry entry) {
    if (!Entry::takes(job.routine, job.x) || !try_launch<Entry>(entry, label, space, job))
      return false;
    // A GPU's fallback is a second launch, but a thread a matrix sees to its own.
    if constexpr (R::has_fallback && !std::derived_from<Entry, OneThread>)
      launch_fallback(label, space, job);
    return true;
  };
  [&]<class... Entries>(List<Entries...> /*list*/) {
    static_cast<void>((try_entry(Entries{}) || ...));
  }(typename R::Kernels{});
}

inline namespace KOBALT_ABI {

/// Runs a checked job, on copies of any inputs that its outputs overlap.
template <class Space, class R>
void run_apart(const Call& call, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const R& routine = job.routine;
  Job<R> part = job;
  const auto run = [&] {
    run_job(routine.name, space, Job<R>{routine, routine.oriented(part.x), part.info});
  };
  const auto is_copied = [&](const Layout& operand) {
    return call.overlap(operand) > (R::works_in_place ? Overlap::same_place : Overlap::none);
  };
  std::vector<Batch<const T>*> copied;
  routine.each(
      [&]<class E>(const auto& /*use*/, const Batch<E>& whole, Batch<E>& own) {
        if constexpr (std::same_as<E, const T>) {
          if (is_copied(whole)) copied.push_back(&own);
        }
      },
      job.x, part.x);
  if (copied.empty()) return run();
  with_copies(routine.name, space, copied, [&](std::int64_t first, std::int64_t count) {
    part.info = stretch_of(job.info, first, count);
    routine.each(
        [&](const auto& /*use*/, const auto& whole, auto& own) {
          if (!is_copied(whole)) own = stretch_of(whole, first, count);
        },
        job.x, part.x);
    run();
  });
}

}  // namespace KOBALT_ABI

template <class Space, class R>
void run_batch(const Space& space, const R& routine, const Arguments& arguments) {
  Job<R> job{routine, {}};
  Call call(routine.name, space, arguments);
  routine.each([&](const auto& use, auto& operand) { call.add(use, operand); }, job.x);
  if constexpr (R::reports) call.add(output<Form::number>("info"), job.info);
  call.place();
  if constexpr (requires { routine.options; }) call.options(routine.options);
  call.run([&] { return routine.misfit(job.x); }, [&] { run_apart(call, space, job); });
}

}  // namespace kobalt::impl

// Other routines launch these as phases of their own, but must not compile them again.
#define KOBALT_SHARE_JOB(Space, ...)                                    \
  extern template void kobalt::impl::run_job(const char*, const Space&, \
                                             const kobalt::impl::Job<__VA_ARGS__>&);
#define KOBALT_SHARE_JOBS(Space)                             \
  KOBALT_SHARE_JOB(Space, kobalt::impl::Svd<KOBALT_SCALAR>)  \
  KOBALT_SHARE_JOB(Space, kobalt::impl::Eigh<KOBALT_SCALAR>) \
  KOBALT_SHARE_JOB(Space, kobalt::impl::Qr<KOBALT_SCALAR>)   \
  KOBALT_SHARE_JOB(Space, kobalt::impl::MultiplyByQ<KOBALT_SCALAR>)

#define KOBALT_INSTANTIATE_JOB(Space, ...)                                    \
  template void kobalt::impl::run_job(const char*, const Space&,              \
                                      const kobalt::impl::Job<__VA_ARGS__>&); \
  template void kobalt::impl::run_batch(const Space&, const __VA_ARGS__&,     \
                                        const kobalt::impl::Arguments&);
