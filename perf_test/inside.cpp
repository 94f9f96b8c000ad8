#include "inside.hpp"

#include <map>

#include "in_kernel.hpp"

namespace perf::inside {

std::vector<Row> rows(const Case& c) {
  static const std::map<std::string, std::vector<Row> (*)(const Case&)> jobs{
      {"svd", rows_of<Job::svd>},     {"eigh", rows_of<Job::eigh>},
      {"qr", rows_of<Job::qr>},       {"lu", rows_of<Job::lu>},
      {"solve", rows_of<Job::solve>}, {"cholesky", rows_of<Job::cholesky>},
      {"gemm", rows_of<Job::gemm>}};
  if (c.m != c.n) return {};
  std::vector<Row> all = jobs.at(c.job)(c);
  if (const std::size_t bytes = solvers::floor_bytes(c); bytes > 0)
    all.push_back(floor_row(c.length(solvers::entries), bytes));
  return all;
}

const bool offered =
    offer(support::ScalarKind::float64,
          {"inside", {"svd", "eigh", "qr", "lu", "solve", "cholesky", "gemm"}, rows});

}  // namespace perf::inside
