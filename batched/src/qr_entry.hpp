// The batched QR routines up to the choice of kernel, which qr_host.cpp and qr_gpu.cpp each make.
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "checks.hpp"
#include "kobalt/algorithm/qr_batch.hpp"
#include "kobalt/qr.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QrJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const PivotedQrJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QJob<T>& job);

template <class Space, Scalar T>
void QrBatch<Space, T>::qr(const Space& space, const Batch<T>& a, const Batch<T>& tau) {
  const char* const routine = "kobalt::qr";
  const Kokkos::Profiling::ScopedRegion region(routine);
  const Checks checks(routine, "A", a.count);
  checks.output("A", a);
  checks.output("tau", tau);
  checks.shapes(tau_misfit("A", shape_of(a), shape_of(tau).rows));
  run_job(routine, space, QrJob<T>{a, tau});
}

template <class Space, Scalar T>
void QrBatch<Space, T>::qr_pivoted(const Space& space, const Batch<T>& a, const Batch<T>& tau,
                                   const Batch<int>& columns, const Batch<Info>& info,
                                   const RankOptions& options) {
  const char* const routine = "kobalt::qr_pivoted";
  const Kokkos::Profiling::ScopedRegion region(routine);
  const Checks checks(routine, "A", a.count);
  checks.output("A", a);
  checks.output("tau", tau);
  checks.output("columns", columns);
  checks.output("info", info);
  checks.shapes(pivoted_misfit(shape_of(a), shape_of(tau).rows, shape_of(columns).rows));
  if (!is_valid(options))
    checks.refuse("rcond is " + std::to_string(options.rcond) + ", but must be finite");
  run_job(routine, space, PivotedQrJob<T>{a, tau, columns, info, options});
}

template <class Space, Scalar T>
void product_with_qs(const char* routine, const char* name, const Space& space, Batch<const T> qr,
                     const Batch<const T>& tau, Batch<T> c, QSide side) {
  const Kokkos::Profiling::ScopedRegion region(routine);
  const Checks checks(routine, name, c.count);
  checks.input("QR", qr);
  checks.input("tau", tau);
  checks.output(name, c);
  if (c.rank == 2 && side.from_right) c = transpose_each(c);  // Here a vector is a row.
  checks.shapes(q_misfit(shape_of(qr), shape_of(tau).rows, shape_of(c), side));
  qr.cols = tau.rows;
  run_job(routine, space, QJob<T>{qr, tau, side.from_right ? transpose_each(c) : c, side});
}

template <class Space, Scalar T>
void QrBatch<Space, T>::form_q(const Space& space, const Batch<const T>& qr,
                               const Batch<const T>& tau, const Batch<T>& q) {
  product_with_qs("kobalt::form_q", "Q", space, qr, tau, q, {false, QProduct::formed});
}

template <class Space, Scalar T>
void QrBatch<Space, T>::apply_q(const Space& space, Side side, Op op, const Batch<const T>& qr,
                                const Batch<const T>& tau, const Batch<T>& c) {
  if (!is_valid(side, op))
    throw std::invalid_argument("kobalt::apply_q: side or op is no enumerator");
  product_with_qs("kobalt::apply_q", "C", space, qr, tau, c, QSide::of(side, op));
}

/// The shape for which a tiny job may form Q: that of a square QR, or else none.
template <Scalar T>
Shape tiny_shape(const QJob<T>& job) {
  return job.side.how == QProduct::formed ? shape_of(job.qr) : Shape{0, 0};
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_QR(Space) template struct kobalt::impl::QrBatch<Space, KOBALT_SCALAR>;
