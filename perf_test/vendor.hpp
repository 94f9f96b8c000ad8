// What the rows of cuSOLVER and cuBLAS share. Their operands are column-major.
#pragma once

#include "operands.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <stdexcept>
#include <string>

#define KOBALT_CUSOLVER(T, name) \
  by_scalar<T>(cusolverDnS##name, cusolverDnD##name, cusolverDnC##name, cusolverDnZ##name)
#define KOBALT_CUBLAS(T, name) \
  by_scalar<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

namespace perf {

template <class Code>
void vendor_check(Code code) {
  if (code != Code{}) throw std::runtime_error("a vendor call returned " + std::to_string(code));
}

inline cusolverDnHandle_t cusolver() {
  static const cusolverDnHandle_t handle = [] {
    cusolverDnHandle_t made = nullptr;
    vendor_check(cusolverDnCreate(&made));
    return made;
  }();
  return handle;
}

inline cublasHandle_t cublas() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    vendor_check(cublasCreate(&made));
    return made;
  }();
  return handle;
}

template <class T>
inline constexpr cudaDataType data_type =
    by_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

inline cusolverEigMode_t cusolver_job(bool vectors) {
  return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/// The address of each matrix.
template <class T>
Kokkos::View<std::uintptr_t*> pointers_to(const Operand<T>& operand) {
  const auto first = reinterpret_cast<std::uintptr_t>(operand.data());
  const std::size_t bytes = sizeof(T) * operand.view().stride(0);
  const Kokkos::View<std::uintptr_t*> pointers("pointers", operand.view().extent(0));
  Kokkos::parallel_for(
      "pointers", pointers.size(), KOKKOS_LAMBDA(int i) { pointers(i) = first + i * bytes; });
  return pointers;
}

/// A call of XsyevBatched, which leaves V in A.
template <class T, class R>
std::function<void()> cusolver_xsyev(const Operand<T>& a, const Operand<R>& w, bool vectors) {
  const int count = a.view().extent_int(0);
  const int n = a.view().extent_int(1);
  const Kokkos::View<int*> infos("info", count);
  cusolverDnParams_t made = nullptr;
  vendor_check(cusolverDnCreateParams(&made));
  const std::shared_ptr<cusolverDnParams> settings(made, cusolverDnDestroyParams);
  const auto call = [=](auto routine, auto... rest) {
    vendor_check(routine(cusolver(), settings.get(), cusolver_job(vectors), CUBLAS_FILL_MODE_LOWER,
                         n, data_type<T>, a.data(), n, data_type<R>, w.data(), data_type<T>,
                         rest..., count));
  };
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  call(cusolverDnXsyevBatched_bufferSize, &device_bytes, &host_bytes);
  const Kokkos::View<char*> work("work", device_bytes);
  const Kokkos::View<char*, Kokkos::HostSpace> host_work("work", host_bytes);
  return [=] {
    call(cusolverDnXsyevBatched, work.data(), device_bytes, host_work.data(), host_bytes,
         infos.data());
  };
}

/// A call of gesvdj, whose U is square, or of the `approximate` gesvda. Both give V, and not Vh.
template <class T, class R>
std::function<void()> cusolver_svd(const Operand<T>& a, const Operand<T>& u, const Operand<R>& s,
                                   const Operand<T>& v, bool vectors, bool approximate) {
  const int count = a.view().extent_int(0);
  const int m = a.view().extent_int(1);
  const int n = a.view().extent_int(2);
  const cusolverEigMode_t job = cusolver_job(vectors);
  const Kokkos::View<int*> info("info", count);
  gesvdjInfo_t made = nullptr;
  vendor_check(cusolverDnCreateGesvdjInfo(&made));
  const std::shared_ptr<gesvdjInfo> settings(made, cusolverDnDestroyGesvdjInfo);
  const auto jacobi = [=](auto routine, auto... rest) {
    vendor_check(routine(cusolver(), job, m, n, Raw{a.data()}, m, Raw{s.data()}, Raw{u.data()}, m,
                         Raw{v.data()}, n, rest..., settings.get(), count));
  };
  const auto strided = [=](auto routine, auto... rest) {
    vendor_check(routine(cusolver(), job, n, m, n, Raw{a.data()}, m, m * n, Raw{s.data()}, n,
                         Raw{u.data()}, m, m * n, Raw{v.data()}, n, n * n, rest..., count));
  };
  int size = 0;
  if (approximate) {
    strided(KOBALT_CUSOLVER(T, gesvdaStridedBatched_bufferSize), &size);
  } else {
    jacobi(KOBALT_CUSOLVER(T, gesvdjBatched_bufferSize), &size);
  }
  const Kokkos::View<T*> work("work", size);
  return [=] {
    if (approximate) {
      strided(KOBALT_CUSOLVER(T, gesvdaStridedBatched), Raw{work.data()}, size, info.data(),
              nullptr);
    } else {
      jacobi(KOBALT_CUSOLVER(T, gesvdjBatched), Raw{work.data()}, size, info.data());
    }
  };
}

}  // namespace perf
#endif
