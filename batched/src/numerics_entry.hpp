// `check_numerics` on one execution space. numerics_host.cpp and numerics_device.cpp instantiate
// it.
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>

#include "call.hpp"
#include "kobalt/core/ragged_index.hpp"
#include "numerics_kernel.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space>
struct ScreenOf;

inline namespace KOBALT_ABI {

template <class E, class Space>
NumericsReport inspect_as(E /*encoding*/, const Space& space, const Batch<const void>& batch,
                          const NumericsOptions& options) {
  std::vector<typename E::Bits> workspace;
  const NumericsKernel<E, ScreenOf<Space>> kernel(batch, options, workspace);
  NumericsTally tally;
  Kokkos::parallel_reduce(
      "kobalt::check_numerics",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, kernel.pieces()),
      kernel, tally);
  for (std::int64_t* count : {&tally.nan, &tally.inf, &tally.subnormal, &tally.zero})
    *count *= kernel.repeats();
  return tally.report(batch.rows, batch.cols);
}

template <class Space>
NumericsReport inspect_one_shape(const Space& space, const Batch<const void>& batch, EntryType type,
                                 const NumericsOptions& options) {
  if (batch.count == 0 || batch.rows == 0 || batch.cols == 0) return {};
  switch (type) {
    case EntryType::half:
      return inspect_as(encoding_of<Half>(), space, batch, options);
    case EntryType::bfloat16:
      return inspect_as(encoding_of<BFloat16>(), space, batch, options);
    case EntryType::float32:
      return inspect_as(encoding_of<float>(), space, batch, options);
    case EntryType::float64:
      return inspect_as(encoding_of<double>(), space, batch, options);
    case EntryType::complex64:
      return inspect_as(encoding_of<Kokkos::complex<float>>(), space, batch, options);
    default:
      return inspect_as(encoding_of<Kokkos::complex<double>>(), space, batch, options);
  }
}

/// Row-major matrices that lie back to back, as one long vector.
template <class Space>
NumericsReport inspect_packed(const Space& space, const Batch<const void>& batch, EntryType type,
                              const NumericsOptions& options) {
  const RaggedIndex& index = *batch.ragged;
  NumericsReport report =
      inspect_one_shape(space, {{1, index.entries(), 1, 0, 1, 0, 1}, batch.data}, type, options);
  if (report.ok()) return report;
  const std::vector<std::int64_t>& offsets = index.offsets();
  const std::int64_t b = std::ranges::upper_bound(offsets, report.first.row) - offsets.begin() - 1;
  const std::int64_t entry = report.first.row - offsets[b];
  report.first = {b, entry / index.shape(b).cols, entry % index.shape(b).cols};
  return report;
}

}  // namespace KOBALT_ABI

template <class Space>
NumericsReport inspect_batch(const Space& space, const Batch<const void>& batch, EntryType type,
                             const NumericsOptions& options) {
  const char* const routine = "kobalt::check_numerics";
  const Kokkos::Profiling::ScopedRegion region(routine);
  require_entries(routine, "A", batch);
  if (!is_valid(options)) refuse(routine, "part is no enumerator");
  if (batch.ragged == nullptr) return inspect_one_shape(space, batch, type, options);
  if (batch.count > 0 && batch.ragged->is_packed() && batch.ragged->offsets()[0] == 0 &&
      batch.col_stride == 1 && options.part == Part::whole) {
    return inspect_packed(space, batch, type, options);
  }
  NumericsReport all;
  Batch<const void> group = batch;
  for_each_group({&group}, [&](std::int64_t) {
    all = joined(all, inspect_one_shape(space, group, type, options));
  });
  return all;
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_NUMERICS(Space)                                           \
  template kobalt::NumericsReport kobalt::impl::inspect_batch(                       \
      const Space&, const kobalt::impl::Batch<const void>&, kobalt::impl::EntryType, \
      const kobalt::NumericsOptions&);
