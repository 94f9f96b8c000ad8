// The GPU's SVD of matrices too large for a group of lanes, as a few kernels in turn, on as much of
// the batch at a time as the workspace allows.
#pragma once

#include "kobalt/gpu/bidiagonalise.hpp"
#include "phases.hpp"
#include "svd_jobs.hpp"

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
    for_each_entry(gpu::Block{}, target.shape(),
                   [&](int i, int j) { value(b, i, j, target(i, j)); });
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

template <Scalar T>
void svd_in_phases(const char* label, const gpu::Space& space, const TallSvdBatch<T>& batch) {
  const int k = shape_of(batch.a).cols;
  const int sides = (batch.u.rows > 0) + (batch.v.rows > 0);
  in_phases<BidiagonalSteps>(
      label, space, batch, sides,
      [&](const TallSvdBatch<T>& x, const gpu::Reduction<T>& reduction) {
        gpu::launch_bidiagonalise<T>(label, space, {reduction});
        if (x.u.rows > 0) expand_reflectors(label, space, reduction.reflectors, x.u);
        if (x.v.rows > 1) {
          expand_reflectors(label, space,
                            block_of(transpose_each(reduction.reflectors), 1, 0, {k - 1, k - 1}),
                            block_of(x.v, 1, 1, {k - 1, k - 1}));
        }
        return gpu::LoggedQr<T>{{{x.u, false}, {x.v, true}}, x.s, x.info, x.stopping};
      });
}

/// The SVD of R, whose U then takes Q. QR lets NaN and Inf reach R, and overflows only if S would.
template <Scalar T>
void svd_after_qr(const char* label, const gpu::Space& space, const TallSvdBatch<T>& batch) {
  using Memory = gpu::Temporary<T>;
  const Shape tall = shape_of(batch.a);
  const int k = tall.cols;
  const std::int64_t most =
      gpu::affordable(space, batch.info.count, Memory::bytes(tall) + Memory::bytes({k + 1, k}));
  const Memory qr_memory(label, space, most, {k, tall.rows});  // by columns, as the lanes read them
  const Memory tau_memory(label, space, most, {k, 1});
  const Memory r_memory(label, space, most, {k, k});
  for_each_stretch(batch, most, [&](const TallSvdBatch<T>& x) {
    const std::int64_t count = x.info.count;
    const QrJob<T> qr{transpose_each(qr_memory.first(count)), tau_memory.first(count)};
    const Batch<T> r = r_memory.first(count);
    fill(label, space, qr.a, CopyOf<T>{x.a, false});
    run_job(label, space, qr);
    fill(label, space, r, CopyOf<T>{viewed_as<const T>(qr.a), true});
    const Batch<T> top = x.u.rows > 0 ? block_of(x.u, 0, 0, {k, k}) : x.u;
    run_svd(label, space,
            TallSvdBatch<T>{viewed_as<const T>(r), top, x.s, x.v, x.info, x.stopping});
    if (x.u.rows == 0) return;
    fill(label, space, x.u, Surround<T>{k, x.info});
    run_job(
        label, space,
        QJob<T>{
            viewed_as<const T>(qr.a), viewed_as<const T>(qr.tau), x.u, {false, QProduct::plain}});
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
