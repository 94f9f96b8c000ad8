#include "lapack/wide.hpp"

#include <limits>

#include "support/lapack.hpp"

// nvcc would compile the lambdas for the device too, where there is no long double.
#ifndef __CUDA_ARCH__
namespace test::wide {
namespace {

using Number = std::complex<Wide>;
using Line = std::vector<Number>;
/// By columns.
using Lines = std::vector<Line>;

constexpr Wide epsilon = std::numeric_limits<Wide>::epsilon();

Wide size_of(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

Lines columns_of(const Dense& a) {
  Lines columns(a.cols, Line(a.rows));
  for (int t = 0; t < a.rows * a.cols; ++t) columns[t % a.cols][t / a.cols] = a.entries[t];
  return columns;
}

Dense dense_of(int rows, int cols, const std::function<Number(int, int)>& entry) {
  Dense a(rows, cols);
  for (int t = 0; t < rows * cols; ++t) a.entries[t] = support::Complex(entry(t / cols, t % cols));
  return a;
}

Number dot(const Line& x, const Line& y) {
  Number sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

/// Takes (x, y) to (c x + conj(s) y, c y - s x).
struct Turn {
  Wide c;
  Number s;

  /// The one that makes (xx, xy; conj xy, yy) diagonal.
  static Turn jacobi(Wide xx, Wide yy, Number xy) {
    const Wide gap = (xx - yy) / 2;
    const Number t = xy / (gap + std::copysign(std::sqrt(gap * gap + std::norm(xy)), gap));
    const Wide c = 1 / std::sqrt(1 + std::norm(t));
    return {c, c * t};
  }
  /// The one that takes y to zero.
  static Turn givens(Number x, Number y) {
    if (y == Wide{0}) return {1, 0};
    const Wide length = std::sqrt(std::norm(x) + std::norm(y));
    if (x == Wide{0}) return {0, y / length};
    return {std::abs(x) / length, std::conj(x) / std::abs(x) * y / length};
  }

  void apply(Number& x, Number& y) const {
    const Number old = x;
    x = c * x + std::conj(s) * y;
    y = c * y - s * old;
  }
  void on_columns(Lines& a, int p, int q) const {
    for (std::size_t i = 0; i < a[p].size(); ++i) apply(a[p][i], a[q][i]);
  }
  void on_rows(Lines& a, int p, int q) const {
    for (Line& column : a) apply(column[p], column[q]);
  }
  [[nodiscard]] Turn conjugated() const { return {c, std::conj(s)}; }
};

/// Sweeps over all pairs until `rotate(p, q)` has had nothing to do.
void sweep(int n, const std::function<bool(int, int)>& rotate) {
  bool moved = true;
  for (int count = 0; moved && count < 60; ++count) {
    moved = false;
    for (int p = 0; p < n; ++p) {
      for (int q = p + 1; q < n; ++q) moved = rotate(p, q) || moved;
    }
  }
}

/// A V has orthogonal columns, for an A that is at least as tall as it is wide.
struct OneSided {
  Lines av;
  Lines v;
  std::vector<Wide> squares;

  explicit OneSided(const Dense& a) : av(columns_of(a)), v(columns_of(support::identity(a.cols))) {
    for (const Line& column : av) squares.push_back(dot(column, column).real());
    sweep(a.cols, [&](int p, int q) {
      const Number xy = dot(av[p], av[q]);
      if (std::norm(xy) <= a.rows * epsilon * epsilon * squares[p] * squares[q]) return false;
      const Turn turn = Turn::jacobi(squares[p], squares[q], xy);
      turn.on_columns(av, p, q);
      turn.on_columns(v, p, q);
      for (const int j : {p, q}) squares[j] = dot(av[j], av[j]).real();
      return true;
    });
  }
};

/// a becomes diagonal, and the result has its vectors.
Lines two_sided(Lines& a) {
  Lines v = columns_of(support::identity(static_cast<int>(a.size())));
  sweep(static_cast<int>(a.size()), [&](int p, int q) {
    if (std::norm(a[q][p]) <= epsilon * epsilon * std::abs(a[p][p].real() * a[q][q].real()))
      return false;
    const Turn turn = Turn::jacobi(a[p][p].real(), a[q][q].real(), a[q][p]);
    turn.on_columns(a, p, q);
    turn.conjugated().on_rows(a, p, q);
    turn.on_columns(v, p, q);
    a[q][p] = a[p][q] = 0;
    return true;
  });
  return v;
}

/// The sum of `weight(k)` times column k of x times the adjoint of that of y.
Dense outer_sum(const Lines& x, const Lines& y, const std::function<Wide(int)>& weight) {
  std::vector<Wide> weights(x.size());
  for (int k = 0; k < std::ssize(x); ++k) weights[k] = weight(k);
  return dense_of(static_cast<int>(x[0].size()), static_cast<int>(y[0].size()), [&](int i, int j) {
    Number sum = 0;
    for (std::size_t k = 0; k < x.size(); ++k) sum += weights[k] * x[k][i] * std::conj(y[k][j]);
    return sum;
  });
}

struct Elimination {
  Lines lu;
  std::vector<int> places;

  explicit Elimination(const Lines& a) : lu(a), places(a.size()) {
    const int n = static_cast<int>(a.size());
    for (int k = 0; k < n; ++k) {
      places[k] = static_cast<int>(
          std::ranges::max_element(lu[k].begin() + k, lu[k].end(), {}, size_of) - lu[k].begin());
      for (Line& column : lu) std::swap(column[k], column[places[k]]);
      for (int i = k + 1; i < n; ++i) {
        lu[k][i] /= lu[k][k];
        for (int j = k + 1; j < n; ++j) lu[j][i] -= lu[k][i] * lu[j][k];
      }
    }
  }
};

Dense sorted(std::vector<Wide> values, Wide sign) {
  std::ranges::sort(values, {}, [&](Wide x) { return sign * x; });
  return dense_of(static_cast<int>(values.size()), 1, [&](int i, int) { return values[i]; });
}

}  // namespace

Dense singular_values(const Dense& a) {
  std::vector<Wide> values = OneSided(a.rows < a.cols ? adjoint(a) : a).squares;
  for (Wide& x : values) x = std::sqrt(x);
  return sorted(values, -1);
}

Dense least_squares(const Dense& a, const Dense& b) {
  if (a.rows == a.cols) return solve(a, b);  // It has the small entries too.
  const bool is_wide = a.rows < a.cols;
  const OneSided svd(is_wide ? adjoint(a) : a);
  Lines parts(svd.v.size());
  const Lines sides = columns_of(b);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (const Line& side : sides) parts[k].push_back(dot(side, (is_wide ? svd.v : svd.av)[k]));
  }
  return outer_sum(is_wide ? svd.av : svd.v, parts, [&](int k) { return 1 / svd.squares[k]; });
}

Dense stretch(const Dense& a) {
  const OneSided svd(a);
  return outer_sum(svd.v, svd.v, [&](int k) { return std::sqrt(svd.squares[k]); });
}

Dense hermitian_values(const Dense& a, const Dense& b) {
  Lines c = columns_of(a);
  const auto root = [&](int i) { return std::sqrt(Wide{b(i, i).real()}); };
  for (int t = 0; t < a.rows * a.rows; ++t)
    c[t / a.rows][t % a.rows] /= root(t / a.rows) * root(t % a.rows);
  two_sided(c);
  std::vector<Wide> values(a.rows);
  for (int i = 0; i < a.rows; ++i) values[i] = c[i][i].real();
  return sorted(values, 1);
}

Dense hermitian_function(const Dense& a, const std::function<Wide(Wide)>& f) {
  Lines c = columns_of(a);
  const Lines v = two_sided(c);
  return outer_sum(v, v, [&](int k) { return f(c[k][k].real()); });
}

Dense solve(const Dense& a, const Dense& b) {
  const int n = a.rows;
  const Lines given = columns_of(a);
  const auto [lu, places] = Elimination(given);
  const Lines sides = columns_of(b);
  Lines x(b.cols, Line(n));
  for (int turn = 0; turn < 3 * b.cols; ++turn) {  // A solution, and two steps of refinement.
    Line& own = x[turn / 3];
    Line r = sides[turn / 3];
    for (int t = 0; t < n * n; ++t) r[t % n] -= given[t / n][t % n] * own[t / n];
    for (int k = 0; k < n; ++k) std::swap(r[k], r[places[k]]);
    for (int k = 0; k < n; ++k) {
      for (int i = k + 1; i < n; ++i) r[i] -= lu[k][i] * r[k];
    }
    for (int k = n - 1; k >= 0; --k) {
      own[k] += r[k] /= lu[k][k];
      for (int i = 0; i < k; ++i) r[i] -= lu[k][i] * r[k];
    }
  }
  return dense_of(n, b.cols, [&](int i, int j) { return x[j][i]; });
}

Dense substitute(const Dense& a, const Dense& b) {
  Lines x = columns_of(b);
  for (Line& own : x) {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < i; ++j) own[i] -= Number(a(i, j)) * own[j];
      own[i] /= Number(a(i, i));
    }
  }
  return dense_of(a.rows, b.cols, [&](int i, int j) { return x[j][i]; });
}

Dense determinant(const Dense& a) {
  const Elimination done(columns_of(a));
  Number all = 1;
  for (int k = 0; k < a.rows; ++k) all *= done.places[k] == k ? done.lu[k][k] : -done.lu[k][k];
  return {1, 1, support::Complex(all)};
}

Dense triangle(const Dense& a) {
  Lines r = columns_of(a);
  for (int j = 0; j < a.cols; ++j) {
    for (int i = j + 1; i < a.rows; ++i) Turn::givens(r[j][j], r[j][i]).on_rows(r, j, i);
  }
  return dense_of(a.cols, a.cols, [&](int i, int j) { return j < i ? Number(0) : r[j][i]; });
}

Dense eigenvalues(const Dense& a) {
  const int n = a.rows;
  // Balancing is exact, so LAPACK may do it.
  Dense balanced = support::with_slack(a);
  std::vector<double> scales(n);
  lapack_int ends[2];
  LAPACKE_zgebal(LAPACK_ROW_MAJOR, 'B', n, balanced.entries.data(), n, &ends[0], &ends[1],
                 scales.data());
  Lines h = columns_of(balanced);
  for (int j = 0; j < n; ++j) {
    for (int i = j + 2; i < n; ++i) {
      const Turn turn = Turn::givens(h[j][j + 1], h[j][i]);
      turn.on_rows(h, j + 1, i);
      turn.conjugated().on_columns(h, j + 1, i);
      h[j][i] = 0;
    }
  }
  for (int hi = n - 1, steps = 0; hi > 0 && steps < 100 * n; ++steps) {
    int lo = hi;
    while (lo > 0 && size_of(h[lo - 1][lo]) >
                         epsilon * std::min(size_of(h[lo][lo]), size_of(h[lo - 1][lo - 1])))
      --lo;
    if (lo > 0) h[lo - 1][lo] = 0;
    if (lo == hi) {
      --hi;
      continue;
    }
    const Number gap = (h[hi - 1][hi - 1] - h[hi][hi]) / Wide{2};
    const Number coupling = h[hi][hi - 1] * h[hi - 1][hi];
    const Number root = std::sqrt(gap * gap + coupling);
    const Number far = size_of(gap + root) > size_of(gap - root) ? gap + root : gap - root;
    const Number shift =
        h[hi][hi] -
        (steps % 11 == 10 || far == Wide{0} ? Number(0.6, 0.5) * h[hi - 1][hi] : coupling / far);
    for (int k = lo; k < hi; ++k) {
      const Turn turn = k == lo ? Turn::givens(h[k][k] - shift, h[k][k + 1])
                                : Turn::givens(h[k - 1][k], h[k - 1][k + 1]);
      turn.on_rows(h, k, k + 1);
      turn.conjugated().on_columns(h, k, k + 1);
      if (k > lo) h[k - 1][k + 1] = 0;
    }
  }
  return dense_of(n, 1, [&](int i, int) { return h[i][i]; });
}

}  // namespace test::wide
#endif
