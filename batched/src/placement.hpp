// Where the matrices of a call's arguments lie: their leading indices become one, and a mask picks
// among them.
#pragma once

#include <functional>
#include <string>

#include "kobalt/call/routine.hpp"
#include "kobalt/core/argument.hpp"
#include "src/lists.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Throws std::invalid_argument, as every check of a call does.
[[noreturn]] void refuse(const char* routine, const std::string& why);

/// Narrows all operands to each group of one shape in turn, calls f(the group's first matrix), and
/// at last restores them. If none is ragged, that is the one call f(-1).
void for_each_group(const std::vector<Layout*>& operands,
                    const std::function<void(std::int64_t)>& f);

class Placement {
 public:
  template <ExecutionSpace Space>
  Placement(const char* routine, const Space& space, const Arguments& arguments)
      : routine_(routine),
        arguments_(arguments),
        make_lists_([=, &space] { return lists_on(routine, space); }) {
    operands_.reserve(arguments.operands.size() + 1);
  }

  /// Takes the next argument for an operand, whose layout must outlive this.
  const Argument& add(const char* name, Form form, bool written, Layout& layout);
  /// Fills in the layouts, for a batch of so many leading indices. Its matrices are numbered as the
  /// first output has them in memory, or `by_rows` as a LayoutRight would.
  void place(int leading, bool by_rows = false);

  /// The operand's leading indices, or none if they run as one in every operand.
  [[nodiscard]] std::vector<BatchAxis> axes_of(const Layout& layout) const;

  [[nodiscard]] std::vector<Layout*> layouts() const;
  /// `for_each_group`, with only the matrices that the mask picks, and no group that has none.
  void for_each_selection(const std::function<void()>& f);
  /// Whether that narrows any operand that is not ragged.
  [[nodiscard]] bool is_listed() const;
  Lists& lists();

 private:
  struct Operand {
    const char* name;
    Form form;
    bool written;
    const Argument* argument;
    Layout* layout;
    std::vector<BatchAxis> axes{};  ///< if there are several leading indices
  };

  void place_matrix(const Operand& x, int leading) const;
  void match_extents(Operand& x, const Operand& reference, int leading) const;
  void merge_axes(const Operand& reference, bool by_rows);
  void list_offsets();

  const char* routine_;
  const Arguments& arguments_;
  std::function<std::unique_ptr<Lists>()> make_lists_;
  std::unique_ptr<Lists> lists_;
  std::vector<Operand> operands_;
  std::size_t taken_ = 0;
  Layout mask_;
  bool scattered_ = false;            ///< some operand has several axes
  std::vector<Selected> selections_;  ///< of each group
};

}  // namespace kobalt::impl::inline KOBALT_ABI
