#include "placement.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "kobalt/core/ragged_index.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace {

using std::to_string;

Layout narrowed(Layout whole, const Grouping& grouping, std::size_t g) {
  if (whole.rank == 0) return whole;
  whole.count = grouping.starts[g + 1] - grouping.starts[g];
  whole.indices = grouping.order.get() + grouping.starts[g];
  if (whole.ragged == nullptr) return whole;
  const Shape shape = std::exchange(whole.ragged, nullptr)->shape(grouping.leaders[g]);
  const bool transposed = whole.row_stride == 1;
  whole.rows = transposed ? shape.cols : shape.rows;
  whole.cols = transposed ? shape.rows : shape.cols;
  (transposed ? whole.col_stride : whole.row_stride) = shape.cols;
  return whole;
}

std::string batch_text(const Argument& x, int leading) {
  std::string text = to_string(x.extents[0]);
  for (int d = 1; d < std::min(leading, x.rank); ++d) text += " x " + to_string(x.extents.at(d));
  return text;
}

/// Whether the two are one index, of which `fast` runs through all its values in each step of
/// `slow`.
bool is_continued(BatchAxis slow, BatchAxis fast) {
  return slow.stride == fast.stride * fast.extent;
}

}  // namespace

void refuse(const char* routine, const std::string& why) {
  throw std::invalid_argument(routine + (": " + why));
}

void for_each_group(const std::vector<Layout*>& operands,
                    const std::function<void(std::int64_t)>& f) {
  std::vector<const RaggedIndex*> ragged;
  for (const Layout* operand : operands) {
    if (operand->ragged != nullptr) ragged.push_back(operand->ragged);
  }
  if (ragged.empty()) return f(-1);
  std::vector<Layout> whole;
  for (const Layout* operand : operands) whole.push_back(*operand);
  const std::shared_ptr<const Grouping> grouping = RaggedIndex::joint(ragged);
  for (std::size_t g = 0; g < grouping->leaders.size(); ++g) {
    for (std::size_t i = 0; i < whole.size(); ++i) *operands[i] = narrowed(whole[i], *grouping, g);
    f(grouping->leaders[g]);
  }
  for (std::size_t i = 0; i < whole.size(); ++i) *operands[i] = whole[i];
}

const Argument& Placement::add(const char* name, Form form, bool written, Layout& layout) {
  if (taken_ == 0) operands_.reserve(arguments_.operands.size());
  const Argument& argument = arguments_.operands[taken_++];
  if (argument.given) operands_.push_back({name, form, written, &argument, &layout});
  return argument;
}

/// All but the batch's stride and length.
void Placement::place_matrix(const Operand& x, int leading) const {
  const Argument& given = *x.argument;
  const bool ragged = given.ragged.rank > 0;
  const bool is_mask = x.layout == &mask_;
  const int own = is_mask && given.rank == 1 ? 0 : given.rank - leading;
  const int most = x.form == Form::number ? 0 : (x.form == Form::vector ? 1 : 2);
  const int least = given.flipped ? 2 : std::min(most, 1);
  if (ragged ? leading != 1 : own < least || own > most) {
    refuse(routine_, x.name + (" has " + to_string(given.rank)) + " indices, but must have " +
                         to_string(leading + most) + ", of which the batch has " +
                         to_string(leading));
  }
  const auto axis = [&](int r) {
    return r < own ? BatchAxis{given.extents.at(leading + r), given.strides.at(leading + r)}
                   : BatchAxis{1, 0};
  };
  Layout& layout = *x.layout;
  layout = ragged ? given.ragged
                  : Layout{given.extents[0], axis(0).extent, axis(1).extent, given.strides[0],
                           axis(0).stride,   axis(1).stride, own + 1};
  if (given.transposed) {
    std::swap(layout.rows, layout.cols);
    std::swap(layout.row_stride, layout.col_stride);
  }
  if (layout.count == 1 && !x.written) layout.batch_stride = 0;
}

/// An input may have an extent of 1, and then serves all along that index.
void Placement::match_extents(Operand& x, const Operand& reference, int leading) const {
  const Argument& given = *x.argument;
  for (int d = 0; d < leading; ++d) {
    const std::int64_t wanted = reference.argument->extents.at(d);
    const std::int64_t extent = d < given.rank ? given.extents.at(d) : 1;
    if (extent != wanted && (x.written || extent != 1)) {
      refuse(routine_, x.name + (" has batch extents " + batch_text(given, leading)) + ", but " +
                           reference.name + " has " + batch_text(*reference.argument, leading));
    }
    x.axes.push_back({wanted, extent > 1 ? given.strides.at(d) : 0});
  }
}

void Placement::merge_axes(const Operand& reference, bool by_rows) {
  const std::vector<BatchAxis> shape = reference.axes;
  std::vector<std::size_t> order;
  std::int64_t count = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (__builtin_mul_overflow(count, shape[d].extent, &count))
      refuse(routine_, "the number of matrices overflows");
    if (shape[d].extent > 1) order.push_back(d);
  }
  if (count == 0) order.clear();
  if (!by_rows)
    std::ranges::sort(order, std::greater{}, [&](std::size_t d) { return shape[d].stride; });
  for (Operand& x : operands_) {
    std::vector<BatchAxis> merged;
    std::int64_t step = 0;
    for (const std::size_t d : order) {
      const BatchAxis axis = x.axes[d];
      if (x.written && axis.stride == 0)
        refuse(routine_, x.name + std::string(" is written, so none of its strides may be 0"));
      if (merged.empty() || !is_continued(merged.back(), axis)) merged.push_back({1, 0});
      merged.back() = {merged.back().extent * axis.extent, axis.stride};
      step = std::gcd(step, axis.stride);
    }
    x.layout->count = count;
    x.layout->batch_stride = step;
    scattered_ = scattered_ || merged.size() > 1;
  }
  for (Operand& x : operands_) {
    std::vector<BatchAxis> ordered;
    for (const std::size_t d : order) ordered.push_back(x.axes[d]);
    x.axes = ordered;
  }
}

void Placement::place(int leading, bool by_rows) {
  if (leading < 1) {
    refuse(routine_, operands_.front().name +
                         (" has " + to_string(operands_.front().argument->rank)) +
                         " indices, which leaves none for the batch");
  }
  if (arguments_.mask.given)
    operands_.push_back({"the mask", Form::number, false, &arguments_.mask, &mask_});
  for (const Operand& x : operands_) place_matrix(x, leading);
  const auto written = std::ranges::find(operands_, true, &Operand::written);
  const Operand& reference = written == operands_.end() ? operands_.front() : *written;
  if (leading > 1) {
    for (Operand& x : operands_) match_extents(x, reference, leading);
    merge_axes(reference, by_rows);
  }
  if (!arguments_.mask.given) return;
  if (mask_.count != reference.layout->count) {
    refuse(routine_, "the mask has batch extent " + to_string(mask_.count) + ", but " +
                         reference.name + " has " + to_string(reference.layout->count));
  }
  if (mask_.count > 0 && arguments_.mask.data == nullptr)
    refuse(routine_, "the mask's data pointer is null");
}

std::vector<BatchAxis> Placement::axes_of(const Layout& layout) const {
  if (!scattered_) return {};
  return std::ranges::find(operands_, &layout, &Operand::layout)->axes;
}

std::vector<Layout*> Placement::layouts() const {
  std::vector<Layout*> all;
  all.reserve(operands_.size());
  for (const Operand& x : operands_) all.push_back(x.layout);
  return all;
}

bool Placement::is_listed() const { return scattered_ || arguments_.mask.given; }

Lists& Placement::lists() {
  if (!lists_) lists_ = make_lists_();
  return *lists_;
}

/// Each operand whose axes do not merge gets the offsets of its matrices, and all get indices.
void Placement::list_offsets() {
  const std::int64_t* const in_order = lists().offsets({{operands_.front().layout->count, 1}});
  for (const Operand& x : operands_) {
    x.layout->indices = in_order;
    if (std::ranges::adjacent_find(x.axes, std::not_fn(is_continued)) != x.axes.end())
      x.layout->offsets = lists().offsets(x.axes);
  }
}

void Placement::for_each_selection(const std::function<void()>& f) {
  if (scattered_ && operands_.front().layout->indices == nullptr) list_offsets();
  std::size_t group = 0;
  for_each_group(layouts(), [&](std::int64_t) {
    if (!arguments_.mask.given) return f();
    const Argument& mask = arguments_.mask;
    if (group == selections_.size())
      selections_.push_back(
          lists().select({mask_, const_cast<void*>(mask.data), mask.entry_bytes, false}));
    const Selected selected = selections_[group++];
    if (selected.count == 0) return;
    std::vector<Layout> whole;
    for (const Operand& x : operands_) {
      whole.push_back(*x.layout);
      x.layout->indices = selected.indices;
      x.layout->count = selected.count;
    }
    f();
    for (std::size_t i = 0; i < whole.size(); ++i) *operands_[i].layout = whole[i];
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
