// One copy of the Hermitian eigenvalue problem for each of the CPU's workers, which serves all the
// routines that are built on it.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "src/cpu/single/workers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Packed P>
KOBALT_HOST_KERNEL Result<P> hermitian_eigen(const PackWorker& worker, Matrix<const P> input,
                                             Matrix<P> a, Vector<P> work, Vector<Real<P>> w,
                                             Matrix<P> v, const Stopping& stopping) {
  // Packs lie in rows without gaps, and the compiler gains by knowing it.
  input.col_stride = a.col_stride = v.col_stride = work.stride = 1;
  return hermitian_eigen<PackWorker, P>(worker, input, a, work, w, v, stopping);
}

template <Scalar T>
KOBALT_HOST_KERNEL Result<> hermitian_eigen(const ColumnWorker& worker, Matrix<const T> input,
                                            Matrix<T> a, Vector<T> work, Vector<Real<T>> w,
                                            Matrix<T> v, const Stopping& stopping) {
  return hermitian_eigen<ColumnWorker, T>(worker, input, a, work, w, v, stopping);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
