#include "call.hpp"

#include <algorithm>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "kobalt/core/ragged_index.hpp"
#include "kobalt/step/stopping.hpp"
#include "numerics_check.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace {

using std::to_string;

std::string shape_text(const Layout& x) { return to_string(x.rows) + " x " + to_string(x.cols); }
std::string extents_text(const Layout& x) { return to_string(x.count) + " x " + shape_text(x); }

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

}  // namespace

void refuse(const char* routine, const std::string& why) {
  throw std::invalid_argument(routine + (": " + why));
}

void require_entries(const char* routine, const char* name, const Batch<const void>& batch) {
  const auto is = [&](const std::string& what) { return name + (" is " + what); };
  if (batch.count < 0 || batch.rows < 0 || batch.cols < 0)
    refuse(routine, is(extents_text(batch)) + ", but no extent may be negative");
  if (batch.count == 0 || batch.rows == 0 || batch.cols == 0) return;
  if ((std::int64_t{1} << 62) / batch.count / batch.rows < batch.cols)
    refuse(routine, is(extents_text(batch)) + ", so its number of entries overflows");
  if (batch.data == nullptr)
    refuse(routine, is(shape_text(batch)) + ", but its data pointer is null");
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

void Call::add(const Operand& operand) {
  operands_.push_back(operand);
  const Layout& x = *operand.layout;
  if (x.rank == 0) return;
  const auto fail = [&](const std::string& why) { refuse(routine_, operand.name + why); };
  if (x.count != count_ && (operand.written || x.count != 1)) {
    fail(" has batch extent " + to_string(x.count) + ", but " + counted_ + " has " +
         to_string(count_));
  }
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (x.rows > most || x.cols > most) {
    fail(" is " + extents_text(x) + ", but no matrix's extent may be above " + to_string(most));
  }
  require_entries(routine_, operand.name, {x, operand.data});
  if (!operand.written) return;
  if (x.ragged != nullptr && x.ragged->overlaps())
    fail(" is written, so its matrices must not overlap");
  const bool repeats = (x.count > 1 && x.batch_stride == 0) || (x.rows > 1 && x.row_stride == 0) ||
                       (x.cols > 1 && x.col_stride == 0);
  if (repeats && x.count > 0 && x.rows > 0 && x.cols > 0)
    fail(" is written, so none of its strides may be 0");
}

void Call::options(const IterationOptions& options) const {
  if (is_valid(options)) return;
  std::ostringstream why;
  why << "tolerance is " << options.tolerance << " and max_sweeps " << options.max_sweeps
      << ", but both must be finite and not negative";
  refuse(routine_, why.str());
}

void Call::options(const RankOptions& options) const {
  if (!is_valid(options))
    refuse(routine_, "rcond is " + to_string(options.rcond) + ", but must be finite");
}

void Call::require_shapes(const std::function<Misfit()>& rule, std::int64_t matrix) const {
  Misfit misfit = rule();
  for (const Operand& operand : operands_) {
    const Shape shape = shape_of(*operand.layout);
    if (operand.vectors && shape.cols != 1 && shape.rows > 0)
      misfit = {operand.name, shape, "one column"};
  }
  if (!misfit) return;
  const std::string place = matrix < 0 ? "" : ", for matrix " + to_string(matrix);
  throw std::invalid_argument(Message(routine_, misfit).text() + place);
}

void Call::find_overlaps() {
  const auto footprint = [](const Operand& x) {
    return Footprint{*x.layout, x.data, x.entry_bytes};
  };
  for (const Operand& out : operands_) {
    for (Operand& other : operands_) {
      if (!out.written || &other == &out || !(other.read || other.written) ||
          out.layout->rank == 0 || other.layout->rank == 0)
        continue;
      const Overlap overlap = overlap_of(footprint(out), footprint(other), count_);
      if (overlap == Overlap::none) continue;
      const std::string both = out.name + std::string(" overlaps ") + other.name;
      if (other.written) refuse(routine_, both + ", but both are written");
      if (overlap == Overlap::other_matrix)
        refuse(routine_, both + " of another matrix of the batch");
      if (out.type == EntryType::other || other.type == EntryType::other)
        refuse(routine_, both + ", which is of another type");
      other.overlap = std::max(other.overlap, overlap);
    }
  }
}

Overlap Call::overlap(const Layout& input) const {
  return std::ranges::find(operands_, &input, &Operand::layout)->overlap;
}

void Call::inspect(bool outputs) const {
  const NumericsSetting setting = numerics_setting();
  if (setting.check == NumericsCheck::off) return;
  for (const Operand& x : operands_) {
    const std::optional<Part> part = outputs ? x.written : x.read;
    if (!part || x.type == EntryType::other || x.layout->rank == 0) continue;
    act_on(setting.check, routine_ + std::string(outputs ? ": output " : ": input ") + x.name,
           inspect_({*x.layout, x.data}, x.type, {*part, setting.subnormals}));
  }
}

void Call::run(const std::function<Misfit()>& rule, const std::function<void()>& launch,
               const std::function<void()>& finish, const std::function<void()>& accept) {
  std::vector<Layout*> layouts;
  for (const Operand& operand : operands_) layouts.push_back(operand.layout);
  for_each_group(layouts, [&](std::int64_t matrix) { require_shapes(rule, matrix); });
  find_overlaps();
  if (accept) for_each_group(layouts, [&](std::int64_t) { accept(); });
  inspect(false);
  if (count_ > 0) for_each_group(layouts, [&](std::int64_t) { launch(); });
  if (finish) finish();
  inspect(true);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
