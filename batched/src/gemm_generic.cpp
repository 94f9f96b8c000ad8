// GEMM on any execution space, with a thread for each row of C.
#include "src/generic/launchers.hpp"
//
#include "gemm_entry.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <class In>
struct RowProductTask {
  using T = Accumulator<In>;
  GemmBatch<In> x;

  KOBALT_FUNCTION void operator()(const Thread& worker, std::int64_t t) const {
    const std::int64_t b = t / x.c.rows;
    const int i = static_cast<int>(t % x.c.rows);
    const Vector<const In> left = matrix_at(x.a, b).row(i);
    const Matrix<const In> right = matrix_at(x.b, b);
    const Vector<T> row = matrix_at(x.c, b).row(i);
    for (int j = 0; j < row.size; ++j) {
      const T sum = worker.sum<T>(left.size, [&](int k, T& total) {
        total =
            mul_add(widened(left[k], x.conjugate_a), widened(right(k, j), x.conjugate_b), total);
      });
      Blend<T>{x.alpha, x.beta}.into(&row[j], sum);
    }
  }
};

}  // namespace KOBALT_ABI

template <class Space, class In>
void run_gemm(const char* label, const Space& space, const std::vector<GemmBatch<In>>& groups) {
  using R = Gemm<In, false, false>;
  for (const GemmBatch<In>& batch : groups) {
    launch_chosen<Plan<R, generic::BatchSite<R>>>(task_of(batch), [&]<class C>(C /*candidate*/) {
      static_assert(C::kernel == Kernel::gemm_rows);
      launch_each(label, space, batch.c.count * batch.c.rows, RowProductTask<In>{batch});
      return true;
    });
  }
}

}  // namespace kobalt::impl

KOBALT_GENERIC_SPACES(KOBALT_INSTANTIATE_GEMM)
