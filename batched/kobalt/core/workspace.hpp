// What the workspace queries share: the check of their arguments, and the reduction and scan over
// shapes.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_FUNCTION void refuse_query([[maybe_unused]] const char* message) {
  KOKKOS_IF_ON_HOST((throw std::invalid_argument(message);))
  KOKKOS_IF_ON_DEVICE((Kokkos::abort(message);))
}

template <std::same_as<int>... Extents>
KOBALT_FUNCTION constexpr void require_extents(Extents... extents) {
  if (((extents < 0) || ...)) refuse_query("kobalt: a workspace query was given a negative extent");
}

/// A running `WorkspaceSize` that saturates, and remembers the first negative shape.
struct WorkspaceTally {
  static constexpr std::size_t overflow = ~std::size_t{0};
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();
  std::size_t total = 0;
  std::size_t largest = 0;
  std::int64_t first_negative = nowhere;

  KOBALT_FUNCTION void add(const WorkspaceTally& other) {
    total = other.total > overflow - total ? overflow : total + other.total;
    largest = larger(largest, other.largest);
    first_negative = smaller(first_negative, other.first_negative);
  }

  WorkspaceSize result(const char* routine) const {
    if (first_negative != nowhere) {
      throw std::invalid_argument(std::string(routine) + ": shape " +
                                  std::to_string(first_negative) + " has a negative extent");
    }
    if (total == overflow) {
      throw std::invalid_argument(std::string(routine) + ": the total does not fit in 64 bits");
    }
    return {total, largest};
  }
};

/// `Query` maps a `Shape` to its workspace.
template <class Query>
struct TallyShapes {
  using value_type = WorkspaceTally;
  Batch<const Shape> shapes;
  Query query;

  KOBALT_FUNCTION void init(WorkspaceTally& tally) const { tally = {}; }
  KOBALT_FUNCTION void join(WorkspaceTally& tally, const WorkspaceTally& other) const {
    tally.add(other);
  }
  KOBALT_FUNCTION void operator()(std::int64_t b, WorkspaceTally& tally) const {
    const Shape shape = scalar_at(shapes, b);
    if (shape.rows < 0 || shape.cols < 0) {
      tally.add({0, 0, b});
    } else {
      const std::size_t size = query(shape);
      tally.add({size, size, WorkspaceTally::nowhere});
    }
  }
};

template <ExecutionSpace Space, class Shapes, class Query>
WorkspaceSize reduce_workspace(const char* routine, const Space& space, const Shapes& shapes,
                               const Query& query) {
  static_assert(Traits<Shapes>::rank == 1 && std::same_as<Value<Shapes>, Shape> &&
                    ReachableFrom<Shapes, Space>,
                "kobalt: shapes must be a View<Shape*> that the execution space can reach.");
  const Batch<const Shape> batch = describe<const Shape>(shapes);
  if (batch.data == nullptr && batch.count > 0) {
    throw std::invalid_argument(std::string(routine) + ": shapes has no data");
  }
  WorkspaceTally tally;
  Kokkos::parallel_reduce(
      routine, Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, batch.count),
      TallyShapes<Query>{batch, query}, tally);
  return tally.result(routine);
}

template <class Query, class Offset>
struct ScanShapes {
  Batch<const Shape> shapes;
  Batch<Offset> offsets;
  Query query;

  KOBALT_FUNCTION void operator()(std::int64_t b, std::size_t& sum, bool is_final) const {
    if (is_final) scalar_at(offsets, b) = static_cast<Offset>(sum);
    if (b < shapes.count) sum += query(scalar_at(shapes, b));
  }
};

template <ExecutionSpace Space, class Shapes, class Offsets, class Query>
WorkspaceSize scan_workspace(const char* routine, const Space& space, const Shapes& shapes,
                             const Offsets& offsets, const Query& query) {
  using Offset = Value<Offsets>;
  static_assert(
      Output<Offsets, 1, Offset> && std::integral<Offset> && ReachableFrom<Offsets, Space>,
      "kobalt: offsets must be a writable rank-1 View of integers that the execution "
      "space can reach.");
  using std::to_string;
  const auto refuse = [&](const std::string& why) { throw std::invalid_argument(routine + why); };
  const ScanShapes<Query, Offset> scan{describe<const Shape>(shapes), describe<Offset>(offsets),
                                       query};
  const std::int64_t count = scan.offsets.count;
  if (count != scan.shapes.count && count != scan.shapes.count + 1) {
    refuse(": offsets is " + to_string(count) + " long, but must be as long as shapes, " +
           to_string(scan.shapes.count) + ", or one longer");
  }
  if (scan.offsets.data == nullptr && count > 0) refuse(": offsets has no data");
  const WorkspaceSize size = reduce_workspace(routine, space, shapes, query);
  if (size.total > static_cast<std::size_t>(std::numeric_limits<Offset>::max()))
    refuse(": the total, " + to_string(size.total) + ", does not fit in the type of offsets");
  Kokkos::parallel_scan(
      routine, Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, count), scan);
  return size;
}

}  // namespace kobalt::impl::inline KOBALT_ABI

/// Defines a routine's query, in every form, from the function object `Query`, which may name T:
/// - `name<T>(m, n)`: the scalars of `work` for one matrix, with any options and team.
/// - `name<T>(space, shapes)`: their sum and the largest over a `View<Shape*>`. It waits.
/// - `name<T>(space, shapes, offsets)`: the same, and it enqueues the scan that fills `offsets`.
#define KOBALT_WORKSPACE_QUERY(name, Query)                                              \
  template <KernelScalar Given>                                                          \
  KOBALT_FUNCTION constexpr std::size_t name(int m, int n) {                             \
    using T [[maybe_unused]] = impl::Working<Given>;                                     \
    impl::require_extents(m, n);                                                         \
    return Query{}(Shape{m, n});                                                         \
  }                                                                                      \
  template <KernelScalar Given, ExecutionSpace Space, class Shapes>                      \
  WorkspaceSize name(const Space& space, const Shapes& shapes) {                         \
    using T [[maybe_unused]] = impl::Working<Given>;                                     \
    return impl::reduce_workspace("kobalt::" #name, space, shapes, Query{});             \
  }                                                                                      \
  template <KernelScalar Given, ExecutionSpace Space, class Shapes, class Offsets>       \
  WorkspaceSize name(const Space& space, const Shapes& shapes, const Offsets& offsets) { \
    using T [[maybe_unused]] = impl::Working<Given>;                                     \
    return impl::scan_workspace("kobalt::" #name, space, shapes, offsets, Query{});      \
  }

/// The same for a routine with right-hand sides, whose number follows the extents or `shapes`.
#define KOBALT_SYSTEM_WORKSPACE_QUERY(name, Query)                                                 \
  template <KernelScalar Given>                                                                    \
  KOBALT_FUNCTION constexpr std::size_t name(int m, int n, int nrhs) {                             \
    using T [[maybe_unused]] = impl::Working<Given>;                                               \
    impl::require_extents(m, n, nrhs);                                                             \
    return Query{nrhs}(Shape{m, n});                                                               \
  }                                                                                                \
  template <KernelScalar Given, ExecutionSpace Space, class Shapes>                                \
  WorkspaceSize name(const Space& space, const Shapes& shapes, int nrhs) {                         \
    using T [[maybe_unused]] = impl::Working<Given>;                                               \
    impl::require_extents(nrhs);                                                                   \
    return impl::reduce_workspace("kobalt::" #name, space, shapes, Query{nrhs});                   \
  }                                                                                                \
  template <KernelScalar Given, ExecutionSpace Space, class Shapes, class Offsets>                 \
  WorkspaceSize name(const Space& space, const Shapes& shapes, int nrhs, const Offsets& offsets) { \
    using T [[maybe_unused]] = impl::Working<Given>;                                               \
    impl::require_extents(nrhs);                                                                   \
    return impl::scan_workspace("kobalt::" #name, space, shapes, offsets, Query{nrhs});            \
  }
