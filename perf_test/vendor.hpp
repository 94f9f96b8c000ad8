// Handles and error checks for cuSOLVER and cuBLAS.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#include <cusolverDn.h>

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

}  // namespace perf
#endif
