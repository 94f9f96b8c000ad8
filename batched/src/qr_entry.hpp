// The batched QR routines up to the choice of kernel, which qr_host.cpp and qr_gpu.cpp each make.
#pragma once

#include "call.hpp"
#include "kobalt/qr.hpp"
#include "kobalt_scalar.hpp"
#include "qr_jobs.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void QrBatch<Space, T>::qr(const Space& space, Batch<T> a, Batch<T> tau) {
  const char* const routine = "kobalt::qr";
  Call call(routine, space, "A", a.count);
  call.in_place("A", a);
  call.output("tau", tau);
  call.as_vectors();
  call.run([&] { return tau_misfit("A", shape_of(a), shape_of(tau).rows); },
           [&] { run_job(routine, space, QrJob<T>{a, tau}); });
}

template <class Space, Scalar T>
void QrBatch<Space, T>::qr_pivoted(const Space& space, Batch<T> a, Batch<T> tau, Batch<int> columns,
                                   Batch<Info> info, const RankOptions& options) {
  const char* const routine = "kobalt::qr_pivoted";
  Call call(routine, space, "A", a.count);
  call.in_place("A", a);
  call.output("tau", tau);
  call.as_vectors();
  call.output("columns", columns);
  call.as_vectors();
  call.output("info", info);
  call.options(options);
  call.run([&] { return pivoted_misfit(shape_of(a), shape_of(tau).rows, shape_of(columns).rows); },
           [&] { run_job(routine, space, PivotedQrJob<T>{a, tau, columns, info, options}); });
}

template <class Space, Scalar T>
void product_with_qs(const char* routine, const char* name, const Space& space, Batch<const T> qr,
                     Batch<const T> tau, Batch<T> c, QSide side) {
  Call call(routine, space, name, c.count);
  call.input("QR", qr, Part::strictly_lower);
  call.input("tau", tau);
  call.as_vectors();
  side.how == QProduct::formed ? call.output(name, c) : call.in_place(name, c);
  call.run(
      [&] {
        return q_misfit(shape_of(qr), shape_of(tau).rows, shape_of(seen_from(side.from_right, c)),
                        side);
      },
      [&] {
        QJob<T> job{qr, tau, turned_left(side.from_right, c), side};
        job.qr.cols = tau.rows;
        run_job(routine, space, job);
      });
}

template <class Space, Scalar T>
void QrBatch<Space, T>::form_q(const Space& space, Batch<const T> qr, Batch<const T> tau,
                               Batch<T> q) {
  product_with_qs("kobalt::form_q", "Q", space, qr, tau, q, {false, QProduct::formed});
}

template <class Space, Scalar T>
void QrBatch<Space, T>::apply_q(const Space& space, Side side, Op op, Batch<const T> qr,
                                Batch<const T> tau, Batch<T> c) {
  if (!is_valid(side, op)) refuse("kobalt::apply_q", "side or op is no enumerator");
  product_with_qs("kobalt::apply_q", "C", space, qr, tau, c, QSide::of(side, op));
}

/// The shape for which a tiny job may form Q: that of a square QR, or else none.
template <Scalar T>
Shape tiny_shape(const QJob<T>& job) {
  return job.side.how == QProduct::formed ? shape_of(job.qr) : Shape{0, 0};
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_QR(Space) template struct kobalt::impl::QrBatch<Space, KOBALT_SCALAR>;
