// The choice of SVD kernel on a GPU. Compiled once for each KOBALT_SCALAR.
#include "kobalt/gpu/svd_kernels.hpp"
#include "kobalt/gpu/warp_tile.hpp"
#include "svd_entry.hpp"
#include "svd_phases.hpp"

namespace kobalt::impl {
namespace {

/// Each `try_` launches its kernel if the batch fits it, and says whether it did.
template <Scalar T>
struct SvdLaunch {
  const char* label;
  const gpu::Space& space;
  const TallSvdBatch<T>& batch;

  template <class Kernel>
  bool run() const {
    const Kernel kernel{{}, batch};
    gpu::launch(label, space, kernel.grid(), kernel);
    return true;
  }

  bool try_thread() const {
    const std::int64_t count = batch.info.count;
    const Shape a = shape_of(batch.a);
    return batch.has_vectors()
               ? gpu::try_threads<largest_tiny, TinyVectorsJob>(label, space, count, batch, a)
               : gpu::try_threads<largest_tiny, TinyValuesJob>(label, space, count, batch, a);
  }

  template <int M, int N, bool WithV>
  bool try_lanes() const {
    using Kernel = gpu::LaneSvdKernel<T, M, N, WithV>;
    if constexpr (Kernel::width <= gpu::warp_size) {
      const bool fits =
          batch.a.rows <= M && batch.a.cols > 0 && batch.a.cols <= N && batch.u.cols <= N;
      return fits && (batch.v.rows > 0) == WithV && run<Kernel>();
    } else {
      return false;
    }
  }

  template <int M, int N>
  bool try_lanes() const {
    return try_lanes<M, N, true>() || try_lanes<M, N, false>();
  }

  void choose() const {
    if (try_thread() ||                                                       //
        try_lanes<8, 4>() || try_lanes<16, 4>() || try_lanes<32, 4>() ||      //
        try_lanes<8, 8>() || try_lanes<16, 8>() || try_lanes<32, 8>() ||      //
        try_lanes<12, 16>() || try_lanes<16, 16>() || try_lanes<32, 16>() ||  //
        try_lanes<24, 32>() || try_lanes<32, 32>()) {
      return;
    }
    const Shape a = shape_of(batch.a);
    const bool tall = a.rows > 32 && a.cols > 0 && (a.cols <= 32 || a.rows >= 2 * a.cols);
    tall ? svd_after_qr(label, space, batch) : svd_in_phases(label, space, batch);
  }
};

}  // namespace

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  SvdLaunch<T>{label, space, batch}.choose();
}

}  // namespace kobalt::impl

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_SVD)
