#include "checks.hpp"

#include <limits>
#include <sstream>
#include <stdexcept>

#include "kobalt/algorithm/iteration.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

void Checks::refuse(const std::string& why) const {
  throw std::invalid_argument(routine_ + (": " + why));
}

void Checks::check(const std::string& name, const Batch<const void>& batch, bool written) const {
  using std::to_string;
  if (batch.rank == 0) return;
  if (batch.count != count_ && (written || batch.count != 1)) {
    refuse(name + " has batch extent " + to_string(batch.count) + ", but " + counted_ + " has " +
           to_string(count_));
  }
  const auto shape = [&] { return to_string(batch.rows) + " x " + to_string(batch.cols); };
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  if (batch.count < 0 || batch.rows < 0 || batch.cols < 0 || batch.rows > most ||
      batch.cols > most) {
    refuse(name + " is " + to_string(batch.count) + " x " + shape() +
           ", but no extent may be negative, nor a matrix's above " + to_string(most));
  }
  if (batch.count == 0 || batch.rows == 0 || batch.cols == 0) return;
  if (batch.data == nullptr) refuse(name + " is " + shape() + ", but its data pointer is null");
  const bool overlaps = (batch.count > 1 && batch.batch_stride == 0) ||
                        (batch.rows > 1 && batch.row_stride == 0) ||
                        (batch.cols > 1 && batch.col_stride == 0);
  if (written && overlaps) refuse(name + " is written, so none of its strides may be 0");
}

void Checks::shapes(const Misfit& misfit) const {
  if (misfit) throw std::invalid_argument(Message(routine_, misfit).text());
}

void Checks::options(const IterationOptions& options) const {
  if (is_valid(options)) return;
  std::ostringstream why;
  why << "tolerance is " << options.tolerance << " and max_sweeps " << options.max_sweeps
      << ", but both must be finite and not negative";
  refuse(why.str());
}

}  // namespace kobalt::impl::inline KOBALT_ABI
