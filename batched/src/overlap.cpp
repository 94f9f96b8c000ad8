#include "overlap.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "kobalt/core/ragged_index.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace {

/// Any multiple of `step` from `least` to `most`.
struct Term {
  std::int64_t step;
  std::int64_t least;
  std::int64_t most;
};

/// Whether terms that start from 0 and descend by their steps can sum to `target`. Where each is
/// larger than all later ones together, as a View's strides are, each leaves a choice of two at
/// most.
bool can_sum(std::span<const Term> terms, std::int64_t target, int& effort) {
  if (terms.empty()) return target == 0;
  std::int64_t rest = 0;
  for (const Term& term : terms.subspan(1)) rest += term.step * term.most;
  const Term& first = terms.front();
  for (std::int64_t t = std::min(first.most, target / first.step);
       t >= 0 && target - t * first.step <= rest && effort > 0; --t) {
    if (can_sum(terms.subspan(1), target - t * first.step, --effort)) return true;
  }
  return false;
}

/// The same for any terms.
template <std::size_t N>
bool can_sum(std::array<Term, N> terms, std::int64_t target) {
  std::ranges::sort(terms, std::greater{}, &Term::step);
  std::size_t kept = 0;
  for (const auto [step, least, most] : terms) {
    if (most < least) return false;
    target -= step * least;
    if (step <= 0 || most == least) continue;
    if (kept == 0 || terms.at(kept - 1).step != step) terms.at(kept++) = {step, 0, 0};
    terms.at(kept - 1).most += most - least;
  }
  int effort = 10000;
  return target >= 0 && can_sum(std::span<const Term>(terms).first(kept), target, effort);
}

/// A plain operand, in bytes.
struct Strided {
  std::int64_t start;
  std::int64_t entry;
  Layout layout;

  explicit Strided(const Footprint& x)
      : start(reinterpret_cast<std::intptr_t>(x.data)),
        entry(static_cast<std::int64_t>(x.entry_bytes)),
        layout(x.layout) {}

  /// Matrix b of a ragged operand, or of a plain one.
  [[nodiscard]] Strided matrix(std::int64_t b) const {
    Strided one = *this;
    if (layout.ragged == nullptr) {
      one.start += b * batch_step();
    } else {
      const Shape shape = layout.ragged->shape(b);
      one.start += entry * layout.ragged->offsets()[b];
      one.layout = {1, 1, std::int64_t{shape.rows} * shape.cols, 0, 0, 1, 3};
    }
    return one;
  }
  [[nodiscard]] std::int64_t batch_step() const { return entry * layout.batch_stride; }
  /// An address past all of it.
  [[nodiscard]] std::int64_t end() const {
    if (layout.ragged != nullptr) return start + entry * layout.ragged->extent();
    return start +
           entry * (1 + (layout.count - 1) * layout.batch_stride +
                    (layout.rows - 1) * layout.row_stride + (layout.cols - 1) * layout.col_stride);
  }
};

/// Whether a byte of x's first matrix, moved by these terms, is one of y's first matrix.
bool meets(const Strided& x, const Strided& y, Term first = {}, Term second = {}) {
  return can_sum(
      std::array{first, second, Term{x.entry * x.layout.row_stride, 0, x.layout.rows - 1},
                 Term{x.entry * x.layout.col_stride, 0, x.layout.cols - 1},
                 Term{y.entry * y.layout.row_stride, 1 - y.layout.rows, 0},
                 Term{y.entry * y.layout.col_stride, 1 - y.layout.cols, 0}, Term{1, 0, x.entry - 1},
                 Term{1, 1 - y.entry, 0}},
      y.start - x.start);
}

/// A call must not take time for each matrix, so a few at the start stand for all.
Overlap ragged_overlap(const Strided& x, const Strided& y) {
  constexpr std::int64_t few = 16;
  Overlap found = Overlap::none;
  for (std::int64_t b = 0; b < std::min(few, x.layout.count); ++b) {
    for (std::int64_t c = 0; c < std::min(few, y.layout.count); ++c) {
      if (!meets(x.matrix(b), y.matrix(c))) continue;
      if (b != c || x.layout.count != y.layout.count) return Overlap::other_matrix;
      found = Overlap::own_matrix;
    }
  }
  return found;
}

bool in_same_place(const Strided& x, const Strided& y) {
  const Layout& a = x.layout;
  const Layout& b = y.layout;
  return x.start == y.start && x.entry == y.entry && a.ragged == b.ragged &&
         (a.row_stride == b.row_stride || (a.ragged == nullptr && std::min(a.rows, b.rows) == 1)) &&
         (a.col_stride == b.col_stride || (a.ragged == nullptr && std::min(a.cols, b.cols) == 1));
}

}  // namespace

Overlap overlap_of(const Footprint& first, const Footprint& second, std::int64_t count) {
  const Strided x(first);
  const Strided y(second);
  if (count == 0 || x.end() <= y.start || y.end() <= x.start) return Overlap::none;
  const std::int64_t step = x.batch_step();
  Overlap found = Overlap::none;
  if (x.layout.ragged != nullptr || y.layout.ragged != nullptr) {
    found = ragged_overlap(x, y);
  } else if (count > 1 && step != y.batch_step()) {
    if (meets(x, y, {step, 0, x.layout.count - 1}, {y.batch_step(), 1 - y.layout.count, 0}))
      found = Overlap::other_matrix;
  } else if (meets(x, y, {step, 1, count - 1}) || meets(x, y, {step, 1 - count, -1})) {
    found = Overlap::other_matrix;
  } else if (meets(x, y)) {
    found = Overlap::own_matrix;
  }
  return found == Overlap::own_matrix && in_same_place(x, y) ? Overlap::same_place : found;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
