#include "kobalt/summary.hpp"

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <limits>
#include <ostream>

#include "call.hpp"
#include "spaces.hpp"

namespace kobalt {
namespace impl {

constexpr int status_count = static_cast<int>(Status::invalid_argument) + 1;

struct StatusTally {
  std::int64_t counts[status_count] = {};
  std::int64_t first_failed = std::numeric_limits<std::int64_t>::max();
};

struct TallyStatuses {
  using value_type = StatusTally;
  Batch<const Info> info;

  KOKKOS_FUNCTION static void init(StatusTally& tally) { tally = {}; }
  KOKKOS_FUNCTION static void join(StatusTally& tally, const StatusTally& other) {
    for (int s = 0; s < status_count; ++s) tally.counts[s] += other.counts[s];
    tally.first_failed = smaller(tally.first_failed, other.first_failed);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t b, StatusTally& tally) const {
    const Status status = scalar_at(info, b).status;
    for (int s = 0; s < status_count; ++s) tally.counts[s] += static_cast<int>(status) == s ? 1 : 0;
    if (status != Status::success)
      tally.first_failed =
          smaller(tally.first_failed, info.indices == nullptr ? b : info.indices[b]);
  }
};

template <class Space>
Summary summarize_batch(const Space& space, const Arguments& arguments) {
  const char* const routine = "kobalt::summarize";
  const Kokkos::Profiling::ScopedRegion region(routine);
  Placement placement(routine, space, arguments);
  Batch<const Info> info;
  const Argument& given = placement.add("info", Form::number, false, info);
  info.data = static_cast<const Info*>(given.data);
  placement.place(given.rank, true);
  require_entries(routine, "info", viewed_as<const void>(info));
  StatusTally tally;
  std::int64_t total = 0;
  placement.for_each_selection([&] {
    total = info.count;
    Kokkos::parallel_reduce(
        routine, Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, total),
        TallyStatuses{info}, tally);
  });
  const auto& n = tally.counts;
  const std::int64_t failed = total - n[0];
  return {total, failed, failed > 0 ? tally.first_failed : -1, n[0], n[1], n[2], n[3], n[4], n[5]};
}

#define KOBALT_INSTANTIATE(Space) template Summary summarize_batch(const Space&, const Arguments&);
KOBALT_HOST_SPACES(KOBALT_INSTANTIATE)
KOBALT_GPU_SPACES(KOBALT_INSTANTIATE)
KOBALT_GENERIC_SPACES(KOBALT_INSTANTIATE)

}  // namespace impl

namespace {

using Count = std::int64_t Summary::*;

struct StatusEntry {
  const char* name;
  Count count;
};

constexpr StatusEntry statuses[impl::status_count] = {
    {"success", &Summary::success},
    {"not_converged", &Summary::not_converged},
    {"non_finite", &Summary::non_finite},
    {"singular", &Summary::singular},
    {"not_positive_definite", &Summary::not_positive_definite},
    {"invalid_argument", &Summary::invalid_argument}};

bool is_known(Status status) { return static_cast<unsigned>(status) < impl::status_count; }

}  // namespace

std::int64_t Summary::count(Status status) const {
  return is_known(status) ? this->*statuses[static_cast<int>(status)].count : 0;
}

const char* to_string(Status status) {
  return is_known(status) ? statuses[static_cast<int>(status)].name : "unknown";
}

std::ostream& operator<<(std::ostream& out, Status status) { return out << to_string(status); }

std::ostream& operator<<(std::ostream& out, const Summary& summary) {
  out << summary.total << (summary.total == 1 ? " matrix" : " matrices");
  const char* separator = ": ";
  for (const StatusEntry& status : statuses) {
    if (summary.*status.count == 0) continue;
    out << separator << summary.*status.count << ' ' << status.name;
    separator = ", ";
  }
  if (summary.failed > 0) out << "; first failure at index " << summary.first_failed;
  return out;
}

}  // namespace kobalt
