// Each functor in double beside upstream's own, on n x n operands with run-time extents.
#include "functors.hpp"

#include <map>

namespace perf::functors {
namespace {

std::multimap<std::string, std::function<Row(const Case&)>>& offered_rows() {
  static std::multimap<std::string, std::function<Row(const Case&)>> all;
  return all;
}

std::vector<Row> rows(const Case& c) {
  std::vector<Row> all;
  const auto [first, last] = offered_rows().equal_range(c.job);
  for (auto row = first; row != last && c.m == c.n; ++row) all.push_back(row->second(c));
  return all;
}

}  // namespace

void add_row(const std::string& job, std::function<Row(const Case&)> row) {
  offered_rows().emplace(job, std::move(row));
  Routine routine{"functors", {}, rows};
  for (const auto& entry : offered_rows()) {
    if (routine.jobs.empty() || routine.jobs.back() != entry.first)
      routine.jobs.push_back(entry.first);
  }
  offer(support::ScalarKind::float64, std::move(routine));
}

}  // namespace perf::functors
