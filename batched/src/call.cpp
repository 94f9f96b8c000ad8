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

}  // namespace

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

void Call::place() {
  placement_.place(leading_);
  const auto counted = std::ranges::find_if(
      operands_, [](const Operand& x) { return x.written.has_value() && x.layout->rank != 0; });
  count_ = counted->layout->count;
  for (const Operand& operand : operands_) require_sound(operand, counted->name);
}

void Call::require_sound(const Operand& operand, const char* counted) const {
  const Layout& x = *operand.layout;
  if (x.rank == 0) return;
  const auto fail = [&](const std::string& why) { refuse(routine_, operand.name + why); };
  if (x.count != count_ && (operand.written || x.count != 1)) {
    fail(" has batch extent " + to_string(x.count) + ", but " + counted + " has " +
         to_string(count_));
  }
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (x.rows > most || x.cols > most) {
    fail(" is " + extents_text(x) + ", but no matrix's extent may be above " + to_string(most));
  }
  require_entries(routine_, operand.name, {x, operand.given->data});
  if (reinterpret_cast<std::uintptr_t>(operand.given->data) % operand.alignment != 0)
    fail(" starts at an address that is no multiple of " + to_string(operand.alignment));
  if (!operand.written) return;
  if (x.ragged != nullptr && x.ragged->overlaps())
    fail(" is written, so its matrices must not overlap");
  const bool repeats = (x.count > 1 && x.batch_stride == 0) || (x.rows > 1 && x.row_stride == 0) ||
                       (x.cols > 1 && x.col_stride == 0);
  if (repeats && x.count > 0 && x.rows > 0 && x.cols > 0)
    fail(" is written, so none of its strides may be 0");
  if (overlaps_itself(footprint_of(operand)))
    fail(" is written, so its strides must not put two entries in one place");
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

void Call::require_shapes(const std::function<ShapeError()>& rule, std::int64_t matrix) const {
  ShapeError shape_error = rule();
  for (const Operand& operand : operands_) {
    const Shape shape = shape_of(*operand.layout);
    if (operand.vectors && shape.cols != 1 && shape.rows > 0)
      shape_error = {operand.name, shape, "one column"};
  }
  if (!shape_error) return;
  const std::string place = matrix < 0 ? "" : ", for matrix " + to_string(matrix);
  throw std::invalid_argument(Message(routine_, shape_error).text() + place);
}

Footprint Call::footprint_of(const Operand& x) const {
  return {*x.layout, placement_.axes_of(*x.layout), x.given->data, x.given->entry_bytes};
}

void Call::find_overlaps() {
  for (const Operand& out : operands_) {
    for (Operand& other : operands_) {
      if (!out.written || &other == &out || !(other.read || other.written) ||
          out.layout->rank == 0 || other.layout->rank == 0)
        continue;
      const Overlap overlap = overlap_of(footprint_of(out), footprint_of(other), count_);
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

/// Each diagonal by itself, since the corners of band storage may hold anything.
NumericsReport Call::inspect_band(const Operand& x, bool as_output, bool subnormals) const {
  NumericsReport all;
  Layout group = *x.layout;
  for_each_group({&group}, [&](std::int64_t) {
    const auto [lower, upper] = x.rows.band;
    const std::int64_t main = lower < 0 ? 0 : lower + upper;
    const std::int64_t end = lower < 0 ? group.rows : main + lower + 1;
    for (std::int64_t row = x.rows.fills && !as_output ? lower : 0; row < end; ++row) {
      const std::int64_t col = std::max<std::int64_t>(main - row, 0);
      Layout line = group;
      line.rows = 1;
      line.cols = group.cols - std::abs(main - row);
      if (line.cols <= 0) continue;
      const std::int64_t offset = row * group.row_stride + col * group.col_stride;
      const void* data = static_cast<const char*>(x.given->data) + offset * x.given->entry_bytes;
      NumericsReport one = inspect_({line, data}, x.type, {Part::whole, subnormals});
      one.first = {one.first.matrix, row, one.first.col + col};
      all = joined(all, one);
    }
  });
  return all;
}

void Call::inspect(bool outputs) {
  const NumericsSetting setting = numerics_setting();
  if (setting.check == NumericsCheck::off) return;
  const auto look = [&] {
    for (const Operand& x : operands_) {
      const std::optional<Part> part = outputs ? x.written : x.read;
      if (!part || x.type == EntryType::other || x.layout->rank == 0) continue;
      act_on(setting.check, routine_ + std::string(outputs ? ": output " : ": input ") + x.name,
             x.rows.is_band
                 ? inspect_band(x, outputs, setting.subnormals)
                 : inspect_({*x.layout, x.given->data}, x.type, {*part, setting.subnormals}));
    }
  };
  placement_.is_listed() ? placement_.for_each_selection(look) : look();
}

/// No routine has more than one list of integers.
void Call::with_plain_integers(const std::function<void()>& launch) {
  const auto list = std::ranges::find(operands_, true, &Operand::converted);
  if (list == operands_.end()) return launch();
  const Argument& given = *list->given;
  const Layout whole = *list->layout;
  const Integers own{whole, const_cast<void*>(given.data), given.entry_bytes, given.is_signed};
  Lists& lists = placement_.lists();
  Integers plain = lists.plain_like(own);
  if (list->read) lists.copy(own, plain);
  if (plain.count == 1 && !list->written) plain.batch_stride = 0;
  *list->layout = plain;
  list->point_at(plain.data);
  launch();
  if (list->written) lists.copy(plain, own);
  *list->layout = whole;
}

void Call::run(const std::function<ShapeError()>& rule, const std::function<void()>& launch,
               const std::function<void()>& finish) {
  const std::vector<Layout*> layouts = placement_.layouts();
  for_each_group(layouts, [&](std::int64_t matrix) { require_shapes(rule, matrix); });
  find_overlaps();
  inspect(false);
  if (count_ > 0) placement_.for_each_selection([&] { with_plain_integers(launch); });
  if (finish) finish();
  inspect(true);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
