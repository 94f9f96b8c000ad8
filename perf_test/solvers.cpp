// The batch level of the solvers, `eigh`, `polar` and `svd_graded`. For an input that is not
// random, the floor is the same call on one that is.
#include "solvers.hpp"

#include <kobalt/kobalt.hpp>

#include "in_kernel.hpp"

namespace perf::solvers {

Trial kobalt_batch(const Case& c) {
  const Problem p(c, entries, order_of(c));
  const Kokkos::View<kobalt::Info*> info("info", p.count);
  return p.trial([=] {
    const Space space;
    const auto a = p.a.view();
    const auto b = p.b.vectors();
    const auto number = Kokkos::subview(p.w.view(), Kokkos::ALL, 0, 0);
    if (p.is("lu")) kobalt::lu(space, a, p.pivots.vectors(), info);
    if (p.is("lu_solve")) kobalt::lu_solve(space, a, p.pivots.vectors(), b);
    if (p.is("solve")) kobalt::solve(space, a, b, p.x.vectors(), info);
    if (p.is("inverse")) kobalt::inverse(space, a, p.x.view(), info);
    if (p.is("determinant")) kobalt::determinant(space, a, number, info);
    if (p.is("slogdet"))
      kobalt::slogdet(space, a, Kokkos::subview(p.x.view(), Kokkos::ALL, 0, 0), number, info);
    if (p.is("rcond")) kobalt::rcond(space, a, number, info);
    if (p.is("cholesky")) kobalt::cholesky(space, a, info);
    if (p.is("cholesky_solve")) kobalt::cholesky_solve(space, a, b);
    if (p.is("trsm"))
      kobalt::trsm(space, kobalt::Side::left, kobalt::Triangle::lower, kobalt::Diagonal::non_unit,
                   1, a, b);
    if (p.is("lstsq")) kobalt::lstsq(space, a, b, p.x.vectors(), info);
    if (p.is("pinv")) kobalt::pinv(space, a, p.x.view(), info);
    if (p.is("polar")) kobalt::polar(space, a, p.x.view(), p.p.view(), info);
    if (p.is("eigh")) kobalt::eigh(space, a, p.w.vectors(), p.x.view(), info);
    if (p.is("eigh_values")) kobalt::eigh_values(space, a, p.w.vectors(), info);
    if (p.is("svd")) kobalt::svd(space, a, p.x.view(), p.w.vectors(), p.p.view(), info);
    if (p.is("svd_graded"))
      kobalt::svd_graded(space, a, p.x.view(), p.w.vectors(), p.p.view(), info);
  });
}

/// `solve` of so many matrices in a hundred, which are spread over the batch.
Trial where_some(const Case& c, int percent) {
  const Problem p(c, entries, order_of(c));
  const Kokkos::View<kobalt::Info*> info("info", p.count);
  const Kokkos::View<bool*> mask("mask", p.count);
  Kokkos::parallel_for(
      "mask", p.count, KOKKOS_LAMBDA(std::int64_t b) { mask(b) = 37 * b % 100 < percent; });
  Trial trial = p.trial([=] {
    kobalt::solve(kobalt::where(Space{}, mask), p.a.view(), p.b.vectors(), p.x.vectors(), info);
  });
  trial.error = [=] {
    return worst_of(p.count, [&](std::int64_t b) { return p.error_at(b - b % 100); });
  };
  return trial;
}

std::vector<Row> masked_rows(Case c) {
  c.job = "solve";
  std::vector<Row> all{{"kobalt_batch", "batch", [=] { return kobalt_batch(c); }}};
  for (const int percent : {1, 10, 100})
    all.push_back({"kobalt_where_" + std::to_string(percent), "batch",
                   [=] { return where_some(c, percent); }});
  return all;
}

std::vector<Row> rows(const Case& c) {
  const bool any_shape = c.job == "lu" || c.job == "lstsq" || c.job == "pinv" || c.job == "polar";
  if (c.m != c.n && !any_shape) return {};
  if (c.job == "masked_solve") return masked_rows(c);
  std::vector<Row> all{{"kobalt_batch", "batch", [=] { return kobalt_batch(c); }}};
  for (const Row& row : peer_rows(c)) all.push_back(row);
  Case plain = c;
  plain.input = "random";
  if (c.job == "svd_graded") plain.job = "svd";
  if (plain.input != c.input || plain.job != c.job) {
    all.push_back({"floor", "floor", [=] { return kobalt_batch(plain); }});
  } else if (const std::size_t bytes = floor_bytes(c); bytes > 0) {
    all.push_back(floor_row(c.length(entries), bytes));
  }
  return all;
}

const bool offered =
    offer(support::ScalarKind::float64,
          {"solvers",
           {"solve", "lu", "lu_solve", "inverse", "determinant", "cholesky", "cholesky_solve",
            "trsm", "lstsq", "pinv", "polar", "eigh", "eigh_values", "slogdet", "rcond", "svd",
            "svd_graded", "masked_solve"},
           rows});

}  // namespace perf::solvers
