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
#include "kobalt/core/misfit.hpp"
#include "src/overlap.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Throws std::invalid_argument, as every check here does.
[[noreturn]] void refuse(const char* routine, const std::string& why);
/// Refuses negative extents, more entries than 64 bits can count, and null data.
void require_entries(const char* routine, const char* name, const Batch<const void>& batch);

/// Narrows all operands to each group of one shape in turn, calls f(the group's first matrix), and
/// at last restores them. If none is ragged, that is the one call f(-1).
void for_each_group(const std::vector<Layout*>& operands,
                    const std::function<void(std::int64_t)>& f);

class Call {
 public:
  /// `count` is the length of the batch, as the operand `counted` gives it.
  template <ExecutionSpace Space>
  Call(const char* routine, const Space& space, const char* counted, std::int64_t count)
      : region_(routine),
        routine_(routine),
        counted_(counted),
        count_(count),
        inspect_(
            [&space](const auto&... arguments) { return inspect_batch(space, arguments...); }) {
    operands_.reserve(5);
  }

  /// Each operand is named once, and must outlive the call. An input may have one matrix, which
  /// then serves the whole batch. A ragged batch of vectors must have single columns.
  template <Form F, class T>
  void add(const Use<F>& use, Batch<T>& batch) {
    const auto part_if = [&](bool touched) {
      return touched ? std::optional(use.part) : std::nullopt;
    };
    add({use.name, &batch, batch.data, sizeof(T), entry_type_of<std::remove_const_t<T>>(),
         part_if(use.read), part_if(use.written), F == Form::vector});
  }

  void options(const IterationOptions& options) const;
  void options(const RankOptions& options) const;
  void options(const SolveOptions& /*options*/) const {}

  /// How an output overlaps this input, once `run` has begun. It has refused all that is worse than
  /// `own_matrix`.
  [[nodiscard]] Overlap overlap(const Layout& input) const;

  /// Asks `rule` about every group of shapes, and only then calls `launch` for each. Both find the
  /// operands narrowed to that group. `finish` is for a routine that launches all groups together,
  /// and `accept` may refuse a group for its overlaps before any is launched.
  void run(const std::function<Misfit()>& rule, const std::function<void()>& launch,
           const std::function<void()>& finish = {}, const std::function<void()>& accept = {});

 private:
  struct Operand {
    const char* name;
    Layout* layout;
    const void* data;
    std::size_t entry_bytes;
    EntryType type;
    std::optional<Part> read;
    std::optional<Part> written;
    bool vectors = false;
    Overlap overlap = Overlap::none;  ///< of an input, the worst with any output
  };

  void add(const Operand& operand);
  void require_shapes(const std::function<Misfit()>& rule, std::int64_t matrix) const;
  void find_overlaps();
  void inspect(bool outputs) const;

  Kokkos::Profiling::ScopedRegion region_;
  const char* routine_;
  const char* counted_;
  std::int64_t count_;
  std::function<NumericsReport(const Batch<const void>&, EntryType, const NumericsOptions&)>
      inspect_;
  std::vector<Operand> operands_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
