// The batched LU, Cholesky and triangular solvers up to the choice of kernel, which direct_host.cpp
// and direct_gpu.cpp each make.
#pragma once

#include "call.hpp"
#include "kobalt/algorithm/direct_batch.hpp"
#include "kobalt/cholesky.hpp"
#include "kobalt/lu.hpp"
#include "kobalt/solve.hpp"
#include "kobalt/trsm.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const LuJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const CholeskyJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SolveJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const DeterminantJob<T>& job);
template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SubstitutionJob<T>& job);

template <class Space, Scalar T>
void LuBatch<Space, T>::lu(const Space& space, Batch<T> a, Batch<int> pivots, Batch<Info> info) {
  const char* const routine = "kobalt::lu";
  Call call(routine, space, "A", a.count);
  call.in_place("A", a);
  call.output("pivots", pivots);
  call.as_vectors();
  call.output("info", info);
  call.run([&] { return steps_misfit("pivots", shape_of(pivots).rows, "A", shape_of(a)); },
           [&] { run_job(routine, space, LuJob<T>{a, pivots, info}); });
}

template <class Space, Scalar T>
void LuBatch<Space, T>::lu_solve(const Space& space, Batch<const T> lu, Batch<const int> pivots,
                                 Batch<T> b) {
  const char* const routine = "kobalt::lu_solve";
  Call call(routine, space, "B", b.count);
  call.input("LU", lu);
  call.input("pivots", pivots);
  call.as_vectors();
  call.in_place("B", b);
  const auto rule = [&] {
    const Misfit misfit = substitution_misfit("LU", shape_of(lu), shape_of(b));
    return misfit ? misfit : steps_misfit("pivots", shape_of(pivots).rows, "LU", shape_of(lu));
  };
  call.run(rule, [&] {
    run_job(routine, space, SubstitutionJob<T>{lu, pivots, b, Substitutions<T>::for_lu()});
  });
}

template <class Space, Scalar T>
void CholeskyBatch<Space, T>::cholesky(const Space& space, Batch<T> a, Batch<Info> info) {
  const char* const routine = "kobalt::cholesky";
  Call call(routine, space, "A", a.count);
  call.in_place("A", a, Part::lower);
  call.output("info", info);
  call.run([&] { return square_misfit("A", shape_of(a)); },
           [&] { run_job(routine, space, CholeskyJob<T>{a, info}); });
}

template <class Space, Scalar T>
void CholeskyBatch<Space, T>::cholesky_solve(const Space& space, Batch<const T> l, Batch<T> b) {
  const char* const routine = "kobalt::cholesky_solve";
  Call call(routine, space, "B", b.count);
  call.input("L", l, Part::lower);
  call.in_place("B", b);
  call.run([&] { return substitution_misfit("L", shape_of(l), shape_of(b)); },
           [&] {
             run_job(routine, space,
                     SubstitutionJob<T>{l, {}, b, Substitutions<T>::for_cholesky()});
           });
}

template <class Space, Scalar T>
void TrsmBatch<Space, T>::trsm(const Space& space, Side side, Triangle triangle, Diagonal diagonal,
                               T alpha, Batch<const T> a, bool conjugated, Batch<T> b) {
  const char* const routine = "kobalt::trsm";
  if (!is_valid(side, triangle, diagonal))
    refuse(routine, "side, triangle or diagonal is no enumerator");
  const bool right = side == Side::right;
  const bool unit = diagonal == Diagonal::unit;
  const Part part = triangle == Triangle::lower ? (unit ? Part::strictly_lower : Part::lower)
                                                : (unit ? Part::strictly_upper : Part::upper);
  Call call(routine, space, "B", b.count);
  call.input("A", a, alpha == T(0) ? std::nullopt : std::optional(part));
  alpha == T(0) ? call.output("B", b) : call.in_place("B", b);
  call.run(
      [&] { return substitution_misfit("A", shape_of(a), shape_of(seen_from(right, b)), right); },
      [&] {
        const auto plan = Substitutions<T>::for_trsm(side, triangle, diagonal, conjugated, alpha);
        run_job(routine, space, SubstitutionJob<T>{a, {}, turned_left(right, b), plan});
      });
}

template <class Space, Scalar T>
void SolveBatch<Space, T>::solve(const Space& space, Batch<const T> a, Batch<const T> b, Batch<T> x,
                                 Batch<Info> info) {
  const bool inverts = b.rank == 0;
  const char* const routine = inverts ? "kobalt::inverse" : "kobalt::solve";
  Call call(routine, space, "X", x.count);
  call.input("A", a);
  call.input("B", b);
  call.output("X", x);
  call.output("info", info);
  const auto rule = [&]() -> Misfit {
    if (a.rows != a.cols) return square_misfit("A", shape_of(a));
    if (!inverts) return system_misfit(shape_of(a), shape_of(b), shape_of(x));
    return shape_of(x) == shape_of(a) ? Misfit{}
                                      : Misfit{"X", shape_of(x), "n x n", "A", shape_of(a)};
  };
  call.run(rule, [&] { run_job(routine, space, SolveJob<T>{a, b, x, info}); });
}

template <class Space, Scalar T>
void SolveBatch<Space, T>::determinant(const Space& space, Batch<const T> a, Batch<T> d,
                                       Batch<Info> info) {
  const char* const routine = "kobalt::determinant";
  Call call(routine, space, "d", d.count);
  call.input("A", a);
  call.output("d", d);
  call.output("info", info);
  call.run([&] { return square_misfit("A", shape_of(a)); },
           [&] { run_job(routine, space, DeterminantJob<T>{a, d, info}); });
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_DIRECT(Space)                             \
  template struct kobalt::impl::LuBatch<Space, KOBALT_SCALAR>;       \
  template struct kobalt::impl::CholeskyBatch<Space, KOBALT_SCALAR>; \
  template struct kobalt::impl::TrsmBatch<Space, KOBALT_SCALAR>;     \
  template struct kobalt::impl::SolveBatch<Space, KOBALT_SCALAR>;
