// The values of a real symmetric tridiagonal matrix, one a thread. Bisection on Sturm's sequence
// isolates a value, and the secant method then finishes it, as in Dekker's rule.
// Barth, Martin and Wilkinson, Numer. Math. 9 (1967); Brent, Computer Journal 14 (1971).
// LAPACK's counterpart is stebz, which only bisects.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A matrix whose norm is below 2^23. Its values are found to a few epsilon of what changes of that
/// size in each entry would do to them, and those below 2^-140 count as zero.
class SturmSequence {
 public:
  /// A diagonal entry, and the square of the entry before it.
  struct alignas(16) Row {
    double d;
    double e2;
  };

  /// The `Row`s of memory that it takes: an odd number, which spreads the banks.
  KOBALT_INLINE static int size(int order) { return padded(order) * 3 / 2 + 1; }

  KOBALT_INLINE SturmSequence(Row* memory, int order)
      : rows_(memory + padded(order) - order), e_(&memory[padded(order)].d), order_(order) {}

  KOBALT_INLINE int order() const { return order_; }
  KOBALT_INLINE double d(int i) const { return rows_[i].d; }
  /// The entry before that.
  KOBALT_INLINE double e(int i) const { return e_[i]; }

  KOBALT_INLINE void set(int i, double diagonal, double before) const {
    rows_[i] = {diagonal, i == 0 ? 0 : larger(before * before, least_e2)};
    e_[i] = i == 0 ? 0 : before;
    // Rows that change no sign fill the first run up.
    for (int extra = order_ - padded(order_); i == 0 && extra < 0; ++extra)
      rows_[extra] = {0x1p24, 0};
  }

  /// At least the norm.
  KOBALT_INLINE double bound() const {
    double diagonal = 0;
    double beside = 0;
    for (int i = 0; i < order_; ++i) {
      diagonal = larger(diagonal, magnitude(d(i)));
      beside = larger(beside, magnitude(e(i)));
    }
    return diagonal + 2 * beside;
  }

  /// The value that has so many below it, to so many bits. Threads that seek different values agree
  /// on each count that they both make, so their results are in order.
  KOBALT_INLINE double value(int below, double norm, int bits) const {
    const double top = 1.1 * norm + least_value;
    const double accuracy =
        power_of_two(Format<double>::bias - bits - 2, std::type_identity<double>{});
    Point low{-top, 1, unknown, 0};
    Point high{top, 1, unknown, order_};
    Point latest = low;
    Point previous = low;
    double alone[2] = {-top, top};  // the widest interval that is known to hold no other value
    double older_step = top;
    KOBALT_NO_UNROLL
    for (int turn = 0;; ++turn) {
      const bool isolated = high.below - low.below == 1;
      double next = 0;
      if (!split(low.x, high.x, top, bits, next))
        return flushed(magnitude(ratio(low, high)) < 1 ? low.x : high.x);
      if (isolated && turn < most_secants) {
        const double base = latest.x - previous.x;
        const double step = base / (ratio(previous, latest) - 1);
        const double x = latest.x + step;
        const double reach = 2 * order_ * (magnitude(base) + magnitude(step));
        const double room = smaller(x - alone[0], alone[1] - x);
        // The secant's error is at most |step| `reach` / `room`.
        if (x >= low.x && x <= high.x && reach < room && magnitude(step) <= magnitude(base) &&
            magnitude(step) * reach <= accuracy * magnitude(x) * room)
          return flushed(x);
        if (x > low.x && x < high.x && magnitude(step) < older_step / 2) next = x;
        older_step = magnitude(base);
      }
      previous = latest;
      latest = at(next);
      if (latest.below <= below) {
        low = latest;
        if (!isolated) alone[0] = next;
      } else {
        high = latest;
        if (!isolated) alone[1] = next;
      }
    }
  }

 private:
  /// The rows between two rescalings of the sequence. With `least_e2`, it cannot underflow.
  static constexpr int run = 4;
  static constexpr double least_e2 = 0x1p-300;
  static constexpr double least_value = 0x1p-140;
  /// After so many turns it only bisects, which ends within 70 more.
  static constexpr int most_secants = 64;
  static constexpr int unknown = std::numeric_limits<int>::max() / 2;

  /// The determinant of the matrix less x, up to a factor that all points share.
  struct Point {
    double x;
    double fraction;
    int exponent;
    int below;  ///< the values below x: the changes of sign among the leading minors
  };

  KOBALT_INLINE static int padded(int order) { return divide_up(order, run) * run; }
  KOBALT_INLINE static double flushed(double x) { return magnitude(x) < least_value ? 0 : x; }

  KOBALT_INLINE static double ratio(const Point& a, const Point& b) {
    const int exponent = larger(smaller(a.exponent - b.exponent, 1000), -1000);
    return a.fraction / b.fraction *
           power_of_two(Format<double>::bias + exponent, std::type_identity<double>{});
  }

  /// Finds a point near the middle of the list of doubles between the two, unless they agree to so
  /// many bits. Few values lie far below the `top`, so it nears zero in steps that double.
  KOBALT_INLINE static bool split(double low, double high, double top, int bits, double& middle) {
    if (low < 0 && high > 0) return true;
    const auto place = [](double x) { return bits_as<std::int64_t>(magnitude(x)); };
    const std::int64_t near = larger(smaller(place(low), place(high)), place(least_value / 2));
    const std::int64_t far = larger(place(low), place(high));
    const std::int64_t leap = larger(place(top) - far, std::int64_t{1} << 52);
    middle = negate_if(low < 0, bits_as<double>(larger(near + (far - near) / 2, far - leap)));
    return far - near > std::int64_t{1} << (53 - bits) && far > place(least_value);
  }

  KOBALT_INLINE Point at(double x) const {
    const auto upper_word = [](double y) {
      return static_cast<unsigned>(bits_as<std::uint64_t>(y) >> 32);
    };
    Point point{x, 1, 0, 0};
    double before = 0;
    for (const Row* row = rows_ + order_ - padded(order_); row != rows_ + order_; row += run) {
      unrolled<run>([&](int t) {
        const Row own = row[t];
        const double minor = mul_add(own.d - x, point.fraction, -(own.e2 * before));
        point.below += static_cast<int>((upper_word(minor) ^ upper_word(point.fraction)) >> 31);
        before = point.fraction;
        point.fraction = minor;
      });
      constexpr unsigned field = 0x7ff00000;
      const unsigned top = larger(upper_word(point.fraction) & field, upper_word(before) & field);
      const auto scale = bits_as<double>(std::uint64_t{0x7fe00000 - top} << 32);
      point.exponent += static_cast<int>(top >> 20);
      point.fraction *= scale;
      before *= scale;
    }
    return point;
  }

  Row* rows_;
  double* e_;
  int order_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
