#include "support/families.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/accuracy.hpp"

namespace support {
namespace {

using Units = std::vector<double>;

/// The choices behind one matrix.
class Draw {
 public:
  Draw(Sampler& sampler, int n)
      : sampler_(sampler),
        n_(n),
        span_(std::pow(limits_of(sampler.kind()).epsilon, -0.7 - 0.45 * sampler.uniform())) {}

  [[nodiscard]] Dense general(Family family, int m, int n) {
    using enum Family;
    const Units ones(n_, 1);
    switch (family) {
      case random:
        return sampler_.random(m, n);
      case row_units:
        return in_units(sampler_.random(m, n), mixed(span_), ones);
      case column_units:
        return in_units(sampler_.random(m, n), ones, mixed(span_));
      case both_units: {
        const Units rows = mixed(std::sqrt(span_));
        return in_units(sampler_.random(m, n), rows, mixed(std::sqrt(span_)));
      }
      case one_column: {
        Units columns = ones;
        columns[sampler_.below(n)] = 1 / span_;
        return in_units(dominant(n_), ones, columns);
      }
      case descending_rows:
        return in_units(sampler_.random(m, n), falling(span_, m), ones);
      case descending_columns:
      case ascending_columns:
        return in_units(sampler_.random(m, n), ones,
                        falling(family == descending_columns ? span_ : 1 / span_, n));
      case descending:
      case ascending: {
        const Units units = falling(std::pow(span_, family == descending ? 0.5 : -0.5), n_);
        return in_units(dominant(n_), units, units);
      }
      case clustered: {
        Units values(std::min(m, n));
        for (double& x : values) x = (1 + sampler_.below(2)) * (1 + sampler_.uniform() / span_);
        return sampler_.with_spectrum(m, n, values);
      }
      case ill_conditioned:
        return sampler_.graded(m, n, std::pow(span_, 0.7));
      case fit:
        return powers(m, n);
      default:
        return square(family);
    }
  }

  [[nodiscard]] Dense self_adjoint(Family family, bool definite) {
    using enum Family;
    const auto congruent = [&](const Units& units) {
      const Dense b = sampler_.random(2 * n_, n_);
      return in_units(definite ? product(adjoint(b), b) : hermitian(sampler_.random(n_, n_)), units,
                      units);
    };
    switch (family) {
      case random:
        return congruent(Units(n_, 1));
      case both_units:
        return congruent(mixed(std::sqrt(span_)));
      case descending:
      case ascending:
        return congruent(falling(std::pow(span_, family == descending ? 0.5 : -0.5), n_));
      case penalty:
      case rod:
        return square(family);
      case blocks: {
        Dense a = congruent(Units(n_, 1));
        const int first = 1 + sampler_.below(n_ - 1);
        each(a, [&](int i, int j) {
          return (i < first) != (j < first) ? 0.0 : a(i, j) * (i < first ? span_ : 1);
        });
        return shuffled(a);
      }
      case radial_basis:
        if (!definite) return square(family);
        return congruent(falling(span_, n_));
      default: {  // Normal equations, or the same with weights of either sign.
        const Dense root = family == ill_conditioned
                               ? sampler_.graded(n_, n_, std::pow(span_, 0.35))
                               : general(family, n_, n_);
        Dense signs = identity(root.rows);
        for (int i = 0; i < root.rows && !definite; i += 2) signs(i, i) = -1;
        return product(adjoint(root), product(signs, root));
      }
    }
  }

 private:
  static void each(Dense& a, const std::function<Complex(int, int)>& entry) {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < a.cols; ++j) a(i, j) = entry(i, j);
    }
  }
  static Dense in_units(Dense a, const Units& rows, const Units& columns) {
    each(a, [&](int i, int j) { return a(i, j) * (rows[i] * columns[j]); });
    return a;
  }
  [[nodiscard]] Units falling(double span, int length) const {
    Units units(n_);
    for (int i = 0; i < n_; ++i) units[i] = std::pow(span, -i / std::max(length - 1.0, 1.0));
    return units;
  }
  Units mixed(double span) {
    Units units(n_);
    for (double& x : units) x = std::pow(span, sampler_.uniform() / 2);
    return units;
  }
  /// With about so many entries a row.
  Dense dominant(int entries) {
    Dense a = sampler_.random(n_, n_);
    each(a, [&](int i, int j) {
      return i == j ? a(i, j) + 2.0 + 0.5 * entries
                    : (sampler_.below(n_) < entries ? a(i, j) : 0.0);
    });
    return a;
  }
  Dense shuffled(const Dense& a) {
    std::vector<int> order(n_);
    std::iota(order.begin(), order.end(), 0);
    for (int i = 1; i < n_; ++i) std::swap(order[i], order[sampler_.below(i + 1)]);
    Dense b(n_, n_);
    each(b, [&](int i, int j) { return a(order[i], order[j]); });
    return b;
  }
  /// Cell i is joined to the one before by conductance i, and the first to a wall.
  [[nodiscard]] Dense stiffness(const Units& conductances) const {
    Dense a(n_, n_);
    for (int i = 0; i < n_; ++i) {
      a(i, i) += conductances[i];
      if (i == 0) continue;
      a(i - 1, i - 1) += conductances[i];
      a(i, i - 1) = a(i - 1, i) = -conductances[i];
    }
    return a;
  }
  Dense powers(int m, int n) {
    const double scale = std::pow(span_, 0.5 / std::max(n - 1, 2));
    Dense a(m, n);
    for (int i = 0; i < m; ++i) {
      const double t = (n > 4 ? 0 : 3) + std::cos(3.14 * (i + 0.5 + 0.3 * sampler_.uniform()) / m);
      for (int j = 0; j < n; ++j)
        a(i, j) = std::pow(scale, j) * (n > 8 ? std::cos(j * std::acos(t)) : std::pow(t, j));
    }
    return a;
  }
  Dense radial_basis_stencil() {
    const int terms = n_ > 15 ? 6 : (n_ > 7 ? 3 : 1);
    const int points = std::max(n_ - terms, 1);
    const double spacing = std::pow(span_, -0.2);
    std::vector<Complex> x(points);
    for (int i = 0; i < points; ++i)
      x[i] =
          spacing * std::polar(std::sqrt((i + 0.5) / points), 2.4 * i + 0.3 * sampler_.uniform());
    Dense a(n_, n_);
    each(a, [&](int i, int j) {
      if (std::min(i, j) >= points) return 0.0;
      if (std::max(i, j) < points) return std::pow(std::abs(x[i] - x[j]), 3);
      const double u = x[std::min(i, j)].real();
      const double v = x[std::min(i, j)].imag();
      return std::array{1.0, u, v, u * u, u * v, v * v}.at(std::max(i, j) - points);
    });
    return a;
  }

  Dense square(Family family) {
    using enum Family;
    Dense a = sampler_.random(n_, n_);
    switch (family) {
      case penalty:
        a = stiffness(mixed(3));
        for (int t = 0; t <= n_ / 8; ++t) {
          const int i = sampler_.below(n_);
          a(i, i) += span_;
        }
        return a;
      case blocks: {
        const int first = 1 + sampler_.below(n_ - 1);
        const double coupling = sampler_.below(2);
        each(a, [&](int i, int j) {
          return a(i, j) *
                 (i < first ? (j < first ? span_ : coupling) : static_cast<double>(j >= first));
        });
        return shuffled(a);
      }
      case triangular:
        a = in_units(upper_triangle(dominant(n_)), Units(n_, 1),
                     mixed(sampler_.below(2) == 0 ? 2 : span_));
        return sampler_.below(2) == 0 ? a : transposed(a);
      case bidiagonal: {
        const double growth = std::min(std::pow(span_, 1.0 / n_), 8.0);
        each(a, [&](int i, int j) {
          return i == j || i + 1 == j ? (1.0 + 0.2 * a(i, j)) * (i == j ? 1 : growth) : 0.0;
        });
        return a;
      }
      case companion: {
        // Roots near a circle, whose radius is far from 1.
        const double radius = std::pow(span_, 2.0 / n_);
        const Dense given = a;
        each(a, [&](int i, int j) {
          return i == 0 ? (1.5 + given(0, j)) * std::pow(radius, j + 1)
                        : static_cast<double>(i == j + 1);
        });
        return a;
      }
      case jacobian: {
        const Units units = mixed(span_);
        each(a, [&](int i, int j) { return a(i, j) * (units[i] / units[j]); });
        return a;
      }
      case kinetics: {
        const Units amounts = mixed(std::sqrt(span_));
        a = identity(n_);
        for (int t = 0; t < 3 * n_; ++t) {
          const int from = t % n_;
          const int to = sampler_.below(n_);
          const double rate = std::pow(span_, 0.25 * sampler_.uniform());
          a(from, from) += rate;
          a(to, from) -= rate * amounts[to] / amounts[from];
        }
        return a;
      }
      case rod: {
        Units conductances = mixed(2);
        const double contrast = std::pow(span_, 0.4);
        for (int i = sampler_.below(n_); i < n_; ++i) conductances[i] *= contrast;
        return stiffness(conductances);
      }
      case sparse_units: {
        const Units rows = mixed(span_);
        const Units columns = mixed(span_);
        return in_units(dominant(3), rows, columns);
      }
      default:
        return radial_basis_stencil();
    }
  }

  Sampler& sampler_;
  int n_;
  double span_;
};

}  // namespace

const char* name_of(Family family) {
  constexpr std::array<const char*, family_count> names{"random",
                                                        "row_units",
                                                        "column_units",
                                                        "both_units",
                                                        "one_column",
                                                        "descending_rows",
                                                        "descending_columns",
                                                        "ascending_columns",
                                                        "descending",
                                                        "ascending",
                                                        "penalty",
                                                        "blocks",
                                                        "triangular",
                                                        "bidiagonal",
                                                        "companion",
                                                        "clustered",
                                                        "ill_conditioned",
                                                        "jacobian",
                                                        "kinetics",
                                                        "rod",
                                                        "sparse_units",
                                                        "radial_basis",
                                                        "fit"};
  return names.at(static_cast<std::size_t>(family));
}

Dense draw(Family family, Sampler& sampler, int m, int n) {
  const Dense whole = Draw(sampler, std::max(m, n)).general(family, m, n);
  Dense a(m, n);
  for (int t = 0; t < m * n; ++t) a.entries[t] = whole(t / n, t % n);
  return rounded(a, sampler.kind());
}

bool has_hermitian_members(Family family) {
  using enum Family;
  constexpr std::array with{
      random,     column_units, both_units, one_column, descending_columns, ascending_columns,
      descending, ascending,    penalty,    blocks,     clustered,          ill_conditioned,
      rod,        radial_basis};
  return std::ranges::find(with, family) != with.end();
}

Dense draw_hermitian(Family family, Sampler& sampler, int n, bool definite) {
  return rounded(hermitian(Draw(sampler, n).self_adjoint(family, definite)), sampler.kind());
}

}  // namespace support
