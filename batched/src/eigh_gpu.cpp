// The choice of `eigh` kernel on a GPU. Compiled once for each KOBALT_SCALAR.
#include "eigh_entry.hpp"
#include "kobalt/gpu/lane_eigen.hpp"
#include "kobalt/gpu/warp_tile.hpp"
#include "phases.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <Scalar T>
struct TridiagonaliseJob : gpu::Reduction<T> {
  template <Worker W, class Mover>
  KOBALT_LANE void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const Matrix<T> held = stage(worker, arena, this->a);
    mover.load(this->a, held, Entries::lower);
    const int top = copy_hermitian(worker, held.as_const(), held);
    worker.once([&] { scalar_at(this->states, mover.b).top = top; });
    tridiagonalise(worker, held, this->diagonals_at(mover.b));
    mover.store(held, this->reflectors);
  }
};

/// As `svd_in_phases`, with one side of vectors.
template <Scalar T>
void eigh_in_phases(const char* label, const gpu::Space& space, const EigenJob<T>& job) {
  const int n = shape_of(job.a).rows;
  in_phases<TridiagonalSteps>(
      label, space, job, job.v.rows > 0 ? 1 : 0,
      [&](const EigenJob<T>& x, const gpu::Reduction<T>& reduction) {
        gpu::launch_blocks<T>(label, space, x.info.count, TridiagonaliseJob<T>{reduction});
        if (x.v.rows > 1) {
          expand_reflectors(label, space, block_of(reduction.reflectors, 1, 0, {n - 1, n - 1}),
                            block_of(x.v, 1, 1, {n - 1, n - 1}));
        }
        return gpu::LoggedQr<T>{{{x.v, true}, {}}, x.w, x.info, x.stopping};
      });
}

}  // namespace KOBALT_ABI

template <class Space, Scalar T>
void run_eigh(const char* label, const Space& space, const EigenJob<T>& job) {
  if (gpu::try_threads<largest_tiny, TinyEigenJob>(label, space, job.info.count, job,
                                                   shape_of(job.a)))
    return;
  const auto try_lanes = [&]<int N>(std::integral_constant<int, N>) {
    using Kernel = gpu::LaneEigenKernel<T, N>;
    if constexpr (Kernel::width <= gpu::warp_size) {
      if (job.a.rows < 2 || job.a.rows > N) return false;
      const Kernel kernel{{}, job};
      gpu::launch(label, space, kernel.grid(), kernel);
    }
    return Kernel::width <= gpu::warp_size;
  };
  if (!try_lanes(fixed<8>) && !try_lanes(fixed<16>) && !try_lanes(fixed<32>))
    eigh_in_phases(label, space, job);
}

}  // namespace kobalt::impl

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_EIGH)
