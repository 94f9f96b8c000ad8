// The choice of kernel for each QR job, which qr_host.cpp and qr_gpu.cpp each make.
#pragma once

#include "kobalt/algorithm/qr_batch.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QrJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const PivotedQrJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QJob<T>& job);

}  // namespace kobalt::impl
