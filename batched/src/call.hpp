// What every batch call does around its kernels: it checks its operands, splits mixed sizes into
// groups of one shape, and looks for bad numbers if it is asked to.
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kobalt/call/routine.hpp"
#include "kobalt/check_numerics.hpp"
#include "kobalt/core/shape_error.hpp"
#include "src/overlap.hpp"
#include "src/placement.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Refuses negative extents, more entries than 64 bits can count, and null data.
void require_entries(const char* routine, const char* name, const Batch<const void>& batch);

/// Two parts of a batch as one. Within a matrix, the first part's bad entry comes first.
inline NumericsReport joined(const NumericsReport& x, const NumericsReport& y) {
  const bool second = !y.ok() && (x.ok() || y.first.matrix < x.first.matrix);
  return {x.nan + y.nan, x.inf + y.inf, x.subnormal + y.subnormal, x.zero + y.zero,
          second ? y.first : x.first};
}

class Call {
 public:
  template <ExecutionSpace Space>
  Call(const char* routine, const Space& space, const Arguments& arguments)
      : region_(routine),
        routine_(routine),
        placement_(routine, space, arguments),
        inspect_([&space](const auto&... asked) { return inspect_batch(space, asked...); }) {
    operands_.reserve(arguments.operands.size());
  }

  /// Each operand is named once, in the order of the arguments, and must outlive the call. An input
  /// may have one matrix, which then serves the whole batch. A ragged batch of vectors must have
  /// single columns.
  template <Form F, class T>
  void add(const Use<F>& use, Batch<T>& batch) {
    const auto part_if = [&](bool touched) {
      return touched ? std::optional(use.part) : std::nullopt;
    };
    const Argument& given = placement_.add(use.name, F, use.written, batch);
    if (operands_.empty())
      leading_ = given.rank - (F == Form::vector && given.ragged.rank == 0 ? 1 : 2);
    const auto point_at = [&batch](const void* data) {
      batch.data = static_cast<T*>(const_cast<void*>(data));
    };
    point_at(given.data);
    const bool converted = given.given && given.entry_bytes != sizeof(T);
    operands_.push_back({use.name, &batch, &given, point_at, converted ? 1 : alignof(T), converted,
                         entry_type_of<std::remove_const_t<T>>(), part_if(use.read),
                         part_if(use.written), F == Form::vector, use.rows});
  }

  /// Fills in and checks all operands. The batch is as long as the first output.
  void place();

  void options(const IterationOptions& options) const;
  void options(const RankOptions& options) const;
  void options(const SolveOptions& /*options*/) const {}

  /// How an output overlaps this input, once `run` has begun. It has refused all that is worse than
  /// `own_matrix`.
  [[nodiscard]] Overlap overlap(const Layout& input) const;

  /// Asks `rule` about every group of shapes, and only then calls `launch` for each. Both find the
  /// operands narrowed to that group. `finish` is for a routine that launches all groups together.
  void run(const std::function<ShapeError()>& rule, const std::function<void()>& launch,
           const std::function<void()>& finish = {});

 private:
  struct Operand {
    const char* name;
    Layout* layout;
    const Argument* given;
    std::function<void(const void*)> point_at;
    std::size_t alignment;
    bool converted;  ///< it holds integers of another size than the kernels' `int`
    EntryType type;
    std::optional<Part> read;
    std::optional<Part> written;
    bool vectors = false;
    BandRows rows;
    Overlap overlap = Overlap::none;  ///< of an input, the worst with any output
  };

  void require_sound(const Operand& operand, const char* counted) const;
  void require_shapes(const std::function<ShapeError()>& rule, std::int64_t matrix) const;
  [[nodiscard]] Footprint footprint_of(const Operand& x) const;
  void find_overlaps();
  void inspect(bool outputs);
  [[nodiscard]] NumericsReport inspect_band(const Operand& x, bool as_output,
                                            bool subnormals) const;
  void with_plain_integers(const std::function<void()>& launch);

  Kokkos::Profiling::ScopedRegion region_;
  const char* routine_;
  int leading_ = 0;  // the indices that pick a matrix
  Placement placement_;
  std::int64_t count_ = 0;
  std::function<NumericsReport(const Batch<const void>&, EntryType, const NumericsOptions&)>
      inspect_;
  std::vector<Operand> operands_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
