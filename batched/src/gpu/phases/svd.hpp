// The GPU's SVD of matrices too large for a group of lanes: in phases, and for a tall one after QR.
#pragma once

#include "kobalt/routine/svd.hpp"
#include "src/gpu/phases/bidiagonalise.hpp"
#include "src/gpu/phases/launch.hpp"
#include "src/gpu/phases/tall_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Calls `value(b, i, j, entry)` for each entry of each matrix b of `to`.
template <Scalar T, class Value>
struct FillKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  Batch<T> to;
  Value value;

  __device__ void operator()(std::int64_t b, void* /*shared*/) const {
    const Matrix<T> target = matrix_at(to, b);
    for_each_entry(Block{}, target.shape(), [&](int i, int j) { value(b, i, j, target(i, j)); });
  }
};

template <Scalar T>
struct CopyOf {
  Batch<const T> from;
  bool upper;
  __device__ void operator()(std::int64_t b, int i, int j, T& x) const {
    x = upper && i > j ? T(0) : matrix_at(from, b)(i, j);
  }
};

/// The identity around a leading k x k block, or NaN for a matrix that is not finite.
template <Scalar T>
struct Surround {
  int k;
  Batch<Info> info;
  __device__ void operator()(std::int64_t b, int i, int j, T& x) const {
    if (i < k && j < k) return;
    x = T(i == j);
    set_nan_if(scalar_at(info, b).status == Status::non_finite, x);
  }
};

template <Scalar T, class Value>
void fill(const char* label, const gpu::Space& space, const Batch<T>& to, const Value& value) {
  const int threads = to.rows * to.cols < 2048 ? 64 : 256;
  gpu::launch(label, space, {to.count, threads}, FillKernel<T, Value>{to, value});
}

/// A QR has no trouble with graded columns, and leaves them to the SVD of R. This marks a matrix
/// with graded rows for the fallback, and reads A again only where S has small values.
template <Scalar T>
struct MarkGradedRows {
  Job<Svd<T>> job;

  std::int64_t breadth() const { return job.x.a.rows; }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    const Problem<Svd<T>> x = problem_at(job, b);
    if (64 * x.s(x.s.rows - 1, 0) < x.s(0, 0) && job.routine.wants_small_values(x.a.cols) &&
        has_graded_rows(worker, x.a))
      worker.once([&] { scalar_at(job.info, b).status = awaits_fallback; });
  }
};

template <Scalar T>
bool launch_phases(bool bisects, const char* label, const gpu::Space& space,
                   const Job<Svd<T>>& job) {
  return in_phases<gpu::ToBidiagonal>(label, space, job,
                                      bisects ? gpu::Route::bisection : gpu::Route::iteration,
                                      job.x.s, {job.x.u, transpose_each(job.x.vh)});
}

/// The SVD of R, whose U then takes Q. QR lets NaN and Inf reach R, and overflows only if S would.
template <Scalar T>
void launch_svd_after_qr(const char* label, const gpu::Space& space, const Job<Svd<T>>& job) {
  using Memory = gpu::Temporary<T>;
  const Shape a = shape_of(job.x.a);
  const int k = a.cols;
  const std::int64_t most =
      gpu::affordable(space, job.info.count, Memory::bytes(a) + Memory::bytes({k + 1, k}));
  const Memory qr_memory(label, space, most, {k, a.rows});  // by columns, as the lanes read them
  const Memory tau_memory(label, space, most, {k, 1});
  const Memory r_memory(label, space, most, {k, k});
  for_each_chunk(job, most, [&](const Job<Svd<T>>& part) {
    const std::int64_t count = part.info.count;
    const Batch<T> qr = transpose_each(qr_memory.first(count));
    const Batch<T> tau = tau_memory.first(count);
    const Batch<T> r = r_memory.first(count);
    const Batch<T>& u = part.x.u;
    fill(label, space, qr, CopyOf<T>{part.x.a, false});
    run_job(label, space, Job<Qr<T>>{{}, {qr, tau}});
    fill(label, space, r, CopyOf<T>{viewed_as<const T>(qr), true});
    const Batch<T> top = u.rows > 0 ? block_of(u, 0, 0, {k, k}) : u;
    run_job(label, space,
            Job<Svd<T>>{job.routine, {viewed_as<const T>(r), top, part.x.s, part.x.vh}, part.info});
    if (u.rows == 0) return;
    fill(label, space, u, Surround<T>{k, part.info});
    run_job(label, space,
            Job<MultiplyByQ<T>>{{{}, label, {false, QProduct::plain}},
                                {viewed_as<const T>(qr), viewed_as<const T>(tau), u}});
  });
  launch_each(label, space, job.info.count, MarkGradedRows<T>{job});
}

/// The same for a thin U of many rows and few columns, from the SVD of its slabs' triangles.
template <Scalar T>
void launch_svd_after_slabs(const char* label, const gpu::Space& space, const Job<Svd<T>>& job) {
  using Memory = gpu::Temporary<T>;
  using Slabs = gpu::Slabs<T>;
  const Shape a = shape_of(job.x.a);
  const Shape factors = Slabs::factors_shape(a);
  const Shape stacked = Slabs::stacked_shape(a);
  const Shape stacked_u = job.x.u.rows > 0 ? stacked : Shape{0, 0};
  const std::int64_t most =
      gpu::affordable(space, job.info.count,
                      Memory::bytes(factors) + Memory::bytes(stacked) + Memory::bytes(stacked_u));
  const Memory factors_memory(label, space, most, factors);
  const Memory r_memory(label, space, most, stacked);
  const Memory u_memory(label, space, most, stacked_u);
  for_each_chunk(job, most, [&](const Job<Svd<T>>& part) {
    const std::int64_t count = part.info.count;
    const Batch<T> qr = factors_memory.first(count);
    const Batch<T> r = r_memory.first(count);
    const Batch<T> u = part.x.u.rows > 0 ? u_memory.first(count) : part.x.u;
    const gpu::SlabKernel<T, true> factor{{qr, r, {part.x.a, const_cast<T*>(part.x.a.data)}}};
    gpu::launch(label, space, factor.grid(), factor);
    run_job(label, space,
            Job<Svd<T>>{job.routine, {viewed_as<const T>(r), u, part.x.s, part.x.vh}, part.info});
    if (u.rows == 0) return;
    const gpu::SlabKernel<T, false> multiply{{qr, u, part.x.u}};
    gpu::launch(label, space, multiply.grid(), multiply);
  });
  launch_each(label, space, job.info.count, MarkGradedRows<T>{job});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
