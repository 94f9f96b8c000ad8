// The batch level of any routine, up to the choice of kernel: the checks, and copies of the inputs
// that an output overlaps. It follows a back end's launchers.
#pragma once

#include "kobalt/call/batch.hpp"
#include "src/input_copies.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// Runs a checked job, on copies of any inputs that its outputs overlap.
template <class Space, class R>
void run_apart(const Call& call, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const R& routine = job.routine;
  bool writes = R::reports;
  routine.each(
      [&](const auto& use, const Layout& x) {
        writes = writes || (use.written && x.rows > 0 && x.cols > 0);
      },
      job.x);
  if (!writes) return;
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
    part.info = range_of(job.info, first, count);
    routine.each(
        [&](const auto& /*use*/, const auto& whole, auto& own) {
          if (!is_copied(whole)) own = range_of(whole, first, count);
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
  call.run([&] { return routine.shape_error(job.x); }, [&] { run_apart(call, space, job); });
}

}  // namespace kobalt::impl
