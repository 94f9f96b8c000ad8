// Jobs of any shape that have no memory behind them, for asking which kernel they would get.
#pragma once

#include <optional>
#include <string_view>

#include "src/job.hpp"

namespace test {

template <class T>
kobalt::impl::Batch<T> batch_of(kobalt::Shape shape, bool interleaved = false,
                                std::uintptr_t address = 4096) {
  constexpr std::int64_t count = 1000;
  T* const data = reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  kobalt::impl::Batch<T> batch = kobalt::impl::packed_batch(data, count, shape);
  if (interleaved)
    batch = {{count, shape.rows, shape.cols, 1, count, count * shape.rows, 3}, batch.data};
  return batch;
}

template <class R>
concept Slides = requires { R::passes; };

/// The routine on an `a` of that shape, with the other operands to match, if it takes that shape.
template <class R>
std::optional<kobalt::impl::Job<R>> job_of(const R& routine, kobalt::Shape a, int sides = 1,
                                           bool interleaved = false) {
  using kobalt::impl::Form;
  kobalt::impl::Job<R> job{routine, {}, batch_of<kobalt::Info>({1, 1})};
  const int k = std::min(a.rows, a.cols);
  routine.each(
      [&]<class U, class T>(const U& use, kobalt::impl::Batch<T>& operand) {
        const std::string_view name = use.name;
        const int n = use.rows.is_band || Slides<R> ? a.cols : a.rows;
        kobalt::Shape shape = name == "Vh" || name == "P" ? kobalt::Shape{a.cols, a.cols} : a;
        if (U::form == Form::columns) shape = {name == "X" ? a.cols : n, sides};
        if (U::form == Form::vector)
          shape = {Slides<R> ? n - (name == "lower" || name == "upper") : k, 1};
        if (U::form == Form::number) shape = {1, 1};
        operand = batch_of<T>(shape, interleaved);
      },
      job.x);
  if (routine.shape_error(job.x)) return std::nullopt;
  job.x = routine.oriented(job.x);
  return job;
}

}  // namespace test
