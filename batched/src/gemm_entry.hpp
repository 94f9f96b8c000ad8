// The batched GEMM up to the choice of kernel, which each back end makes for itself. It
// follows a back end's `launch_each`, `Temporary` and `affordable`.
#pragma once

#include "input_copies.hpp"
#include "kobalt/routine/gemm.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

/// One batch, or the groups of a ragged one. In each, C is not empty, and its rows are at least as
/// near to contiguous as its columns.
template <class Space, class In>
void run_gemm(const char* label, const Space& space, const std::vector<GemmBatch<In>>& groups);

/// What `choose` must know of the products.
template <class In>
Task task_of(const GemmBatch<In>& batch) {
  const std::int64_t n = batch.c.rows;
  const auto is_packed_square = [&](const auto& x) {
    return x.rows == n && x.cols == n && x.row_stride == n && x.col_stride == 1;
  };
  const auto by_columns = [](const Layout& x) {
    return x.rows > 1 && x.cols > 1 && x.row_stride < x.col_stride;
  };
  return {.size = shape_of(batch.c),
          .a = shape_of(batch.a),
          .contiguous_rows =
              is_packed_square(batch.a) && is_packed_square(batch.b) && is_packed_square(batch.c),
          .interleaved = is_spaced_by(batch.c, 1),
          .a_by_columns = by_columns(batch.a),
          .b_by_columns = by_columns(batch.b)};
}

/// The same products with no terms where alpha is 0, and turned as `run_gemm` wants them.
template <class In>
GemmBatch<In> normalised(GemmBatch<In> batch) {
  auto& [a, b, c, alpha, beta, conjugate_a, conjugate_b] = batch;
  a.cols = b.rows = Blend<Accumulator<In>>{alpha, beta}.terms(shape_of(a).cols);
  const bool by_columns =
      c.cols > 1 ? c.rows > 1 && c.row_stride < c.col_stride : a.row_stride < a.col_stride;
  return by_columns ? transposed_products(batch) : batch;
}

/// The products of one shape, on copies of the factors that C overlaps.
template <class Space, class In>
void run_gemm_apart(const char* routine, const Call& call, const Space& space,
                    const GemmBatch<In>& x) {
  GemmBatch<In> part = x;
  const bool in_a = call.overlap(x.a) != Overlap::none;
  const bool in_b = call.overlap(x.b) != Overlap::none;
  std::vector<Batch<const In>*> copied;
  if (in_a) copied.push_back(&part.a);
  if (in_b) copied.push_back(&part.b);
  with_copies(routine, space, copied, [&](std::int64_t first, std::int64_t count) {
    if (!in_a) part.a = range_of(x.a, first, count);
    if (!in_b) part.b = range_of(x.b, first, count);
    part.c = range_of(x.c, first, count);
    run_gemm(routine, space, std::vector{normalised(part)});
  });
}

template <class Space, class In>
void gemm_batch(const Space& space, GemmBatch<In> x, const Arguments& arguments) {
  const char* const routine = "kobalt::gemm";
  const Blend<Accumulator<In>> blend{x.alpha, x.beta};
  const bool reads = blend.terms(1) > 0;
  Call call(routine, space, arguments);
  call.add(Use<Form::matrix>{"A", reads, false}, x.a);
  call.add(Use<Form::columns>{"B", reads, false}, x.b);
  call.add(Use<Form::columns>{"C", blend.reads_c(), true}, x.c);
  call.place();
  std::vector<GemmBatch<In>> groups;
  call.run([&] { return gemm_error(shape_of(x.a), shape_of(x.b), shape_of(x.c)); },
           [&] {
             if (x.c.rows == 0 || x.c.cols == 0) return;
             if (call.overlap(x.a) != Overlap::none || call.overlap(x.b) != Overlap::none)
               return run_gemm_apart(routine, call, space, x);
             groups.push_back(normalised(x));
           },
           [&] { run_gemm(routine, space, groups); });
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_GEMM_FOR(Space, ...)                                              \
  template void kobalt::impl::gemm_batch(const Space&, kobalt::impl::GemmBatch<__VA_ARGS__>, \
                                         const kobalt::impl::Arguments&);
#define KOBALT_INSTANTIATE_GEMM(Space)                        \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, float)                   \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, double)                  \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, Kokkos::complex<float>)  \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, Kokkos::complex<double>) \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, kobalt::Half)            \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, kobalt::BFloat16)        \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, std::int8_t)
