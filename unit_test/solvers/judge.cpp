// What each solver promises, as a function of its input. References come from LAPACK.
#include <kobalt/summary.hpp>

#include "harness/replay.hpp"
#include "harness/variant.hpp"
#include "harness/verdict.hpp"
#include "solvers/run.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using kobalt::Status;
using support::frobenius_norm;
using support::product;

int exponent_of(const Dense& a) {
  int exponent = 0;
  if (all_finite(a)) std::frexp(largest_part(a), &exponent);
  return exponent;
}

/// The matrix that the routine takes its operand for.
Dense as_read(const Dense& a, const SolverCall& call) {
  if (call.routine == Routine::trsm) {
    Dense read = flipped(a, call.flip);
    read = call.triangle == kobalt::Triangle::upper ? upper_triangle(read) : lower_triangle(read);
    for (int i = 0; call.diagonal == kobalt::Diagonal::unit && i < a.rows; ++i) read(i, i) = 1;
    return read;
  }
  if (call.routine == Routine::lu_solve) return flipped(a, call.flip);
  const bool hermitian = call.routine == Routine::cholesky ||
                         call.routine == Routine::cholesky_solve || call.routine >= Routine::eigh;
  return hermitian ? support::hermitian(a) : a;
}

class Judge {
 public:
  Judge(const SolverResult& result, const Dense& a, ScalarKind kind)
      : r_(result),
        a_(a),
        kind_(kind),
        limits_(limits_of(kind)),
        bounds_(support::bounds_for(a, kind)),
        sigma_(support::lapack_singular_values(a)),
        k_(sigma_.rows) {}

  void lu() {
    const auto [l, u] = support::lu_factors(r_.a);
    Dense permuted = a_;
    bool zero_pivot = false;
    for (int i = 0; i < k_; ++i) {
      const int place = static_cast<int>(r_.pivots(i, 0).real());
      for (int j = 0; j < a_.cols; ++j) std::swap(permuted(i, j), permuted(place, j));
      zero_pivot = zero_pivot || u(i, i) == 0.0;
    }
    if (!all_finite(r_.a)) {
      verdict.holds(failed(Status::non_finite) && frobenius_norm(a_) > limits_.max / 16,
                    "the factors overflow");
      return;
    }
    const int exponent = exponent_of(u);
    const Wide growth =
        std::ldexp(frobenius_norm(product(moduli(l), moduli(scaled(u, -exponent)))), exponent);
    has(zero_pivot ? Status::singular : Status::success)
        .at_most("the largest multiplier", largest_part(l), is_complex(kind_) ? 1.4143 : 1)
        .product("L U", permuted, l, u,
                 bounds_.e * growth + static_cast<Wide>(a_.entries.size()) * limits_.denorm_min);
  }

  void cholesky(const Dense& given) {
    verdict.holds(same_bits(strictly_upper(r_.a), strictly_upper(given)),
                  "the upper triangle was changed");
    if (failed(Status::not_positive_definite)) {
      verdict.at_most("the least eigenvalue", support::lapack_eigenvalues(a_)(0, 0).real(),
                      bounds_.d);
      return;
    }
    const Dense l = lower_triangle(r_.a);
    for (int i = 0; i < k_; ++i)
      verdict.holds(l(i, i).real() > 0 && l(i, i).imag() == 0, "L's diagonal is not positive");
    has(Status::success).product("L L^H", a_, l, adjoint(l), bounds_.d);
  }

  void system(const Dense& b, bool from_right = false) {
    if (failed(Status::singular) || failed(Status::non_finite)) {
      const Wide least = value(k_ - 1);
      const bool overflows =
          failed(Status::non_finite) && frobenius_norm(b) > least * limits_.max / 2;
      verdict.holds(all_nan(r_.x), "X is not NaN")
          .holds(least <= bounds_.d || overflows, "a sound matrix failed");
      return;
    }
    const Wide bound = bounds_.d * frobenius_norm(r_.x);
    from_right ? has(Status::success).product("X A", b, r_.x, a_, bound)
               : has(Status::success).product("A X", b, a_, r_.x, bound);
  }

  /// A change of A by d changes each singular value by at most that.
  void determinant() {
    const std::complex<Wide> expected = support::lapack_determinant(a_);
    Wide most = 1;
    Wide least = 1;
    for (int i = k_ - 1; i >= 0; --i) {
      most *= value(i) + bounds_.d;
      least *= std::max<Wide>(value(i) - bounds_.d, 0);
    }
    if (failed(Status::non_finite)) {
      verdict.holds(all_nan(r_.x) && most > limits_.max, "the determinant does not overflow");
      return;
    }
    has(Status::success).holds(least < 2 * Wide{limits_.max}, "the determinant overflows");
    if (std::isfinite(most))
      verdict.at_most("d", std::abs(std::complex<Wide>(r_.x(0, 0)) - expected),
                      most - least + limits_.denorm_min);
  }

  void slogdet() {
    const Wide sign = std::abs(r_.x(0, 0));
    const Wide found = r_.w(0, 0).real();
    Wide most = 0;
    Wide least = 0;
    for (int i = 0; i < k_; ++i) {
      most += std::log(value(i) + bounds_.d);
      least += std::log(std::max<Wide>(value(i) - bounds_.d, 0));
    }
    has(Status::success)
        .holds(sign == 0 ? found == -INFINITY : std::abs(sign - 1) <= bounds_.e,
               "the sign's modulus is wrong");
    if (!std::isfinite(most)) return;
    const Wide rounding = 2 * limits_.epsilon * std::abs(most);
    verdict.holds(found >= least - rounding && found <= most + rounding, "log_abs is wrong");
    const std::complex<Wide> expected = support::lapack_determinant(scaled(a_, -exponent_of(a_)));
    if (most - least < 1)
      verdict.at_most("the sign",
                      std::abs(std::complex<Wide>(r_.x(0, 0)) - expected / std::abs(expected)),
                      most - least);
  }

  /// It is the distance to a singular matrix in the 1-norm, relative to A's.
  void reciprocal_condition() {
    const Wide expected = k_ == 0 ? 1 : support::lapack_rcond(scaled(a_, -exponent_of(a_)));
    has(Status::success).at_most("r", std::abs(r_.w(0, 0).real() - expected), bounds_.e);
  }

  void lstsq(const Dense& b, const kobalt::RankOptions& options) {
    rank(options, 2 * std::sqrt(a_.cols));
    has(Status::success)
        .product("A X", b, a_, r_.x, bounds_.d * frobenius_norm(r_.x) + rounding(b));
  }

  /// The four conditions of Moore and Penrose, each to within the condition number.
  void pinv(const kobalt::RankOptions& options) {
    if (failed(Status::non_finite)) {
      verdict.holds(all_nan(r_.x) && 1 / (value(0) * rcond(options)) > limits_.max / 2,
                    "X cannot overflow");
      return;
    }
    rank(options, 1);
    if (!verdict.result()) return;
    // By default, a value of a small column may count though it is below `rcond` times the largest.
    const Wide least = value(0) * rcond(options) * (options.rcond < 0 ? rcond(options) : 1);
    const Wide kappa = r_.info.rank == 0 ? 1 : value(0) / std::max(value(r_.info.rank - 1), least);
    const Dense a = scaled(a_, -exponent_of(a_));
    const Dense x = scaled(r_.x, exponent_of(a_));
    const Dense ax = product(a, x);
    const Dense xa = product(x, a);
    const Wide bound = bounds_.e * kappa;
    has(Status::success)
        .product("A X A", a, ax, a, bound * frobenius_norm(a))
        .product("X A X", x, xa, x, bound * frobenius_norm(x))
        .near("(A X)^H", adjoint(ax), ax, bound)
        .near("(X A)^H", adjoint(xa), xa, bound);
  }

  void polar(const kobalt::PolarOptions& options) {
    has(Status::success)
        .orthonormal("R", a_.rows >= a_.cols ? r_.x : adjoint(r_.x), bounds_.e)
        .product("R P", a_, r_.x, r_.p, bounds_.d)
        .near("P^H", adjoint(r_.p), r_.p, 0);
    if (!verdict.result()) return;
    Dense values = support::lapack_eigenvalues(r_.p);
    Dense expected(a_.cols, 1);
    for (int i = 0; i < k_; ++i) expected(a_.cols - 1 - i, 0) = sigma_(i, 0);
    if (options.proper && k_ > 0) {
      verdict.holds(support::lapack_determinant(r_.x).real() > 0, "R is a reflection");
      values(0, 0) = std::abs(values(0, 0));
    }
    verdict.near("P's eigenvalues", values, expected, bounds_.d);
  }

  void eigh(bool vectors) {
    has(Status::success).near("w", r_.w, support::lapack_eigenvalues(a_), bounds_.d);
    for (int i = 1; i < k_; ++i)
      verdict.holds(r_.w(i - 1, 0).real() <= r_.w(i, 0).real(), "w is out of order");
    if (vectors)
      verdict.orthonormal("V", r_.x, bounds_.e)
          .factors("V w V^H", a_, r_.x, r_.w, adjoint(r_.x), bounds_.d);
  }

  [[nodiscard]] bool norm_overflows() const { return k_ > 0 && value(0) + bounds_.d > limits_.max; }

  Verdict verdict;

 private:
  static Dense moduli(Dense a) {
    for (Complex& x : a.entries) x = std::abs(x);
    return a;
  }
  static Dense strictly_upper(const Dense& a) {
    Dense upper = upper_triangle(a);
    for (int i = 0; i < a.rows; ++i) upper(i, i) = 0;
    return upper;
  }
  [[nodiscard]] Wide value(int i) const { return i >= 0 && i < k_ ? sigma_(i, 0).real() : 0; }
  [[nodiscard]] bool failed(Status status) const { return r_.info.status == status; }
  /// How far from consistent the rounding of subnormals has left B.
  [[nodiscard]] Wide rounding(const Dense& b) const {
    return std::sqrt(static_cast<Wide>(b.entries.size())) * limits_.denorm_min;
  }
  [[nodiscard]] Wide rcond(const kobalt::RankOptions& options) const {
    const int noise = 6 + std::max(k_, std::min(std::max(a_.rows, a_.cols), 128));
    return options.rcond < 0 ? noise * limits_.epsilon : options.rcond;
  }
  Verdict& has(Status status) {
    return verdict.holds(r_.info.status == status,
                         std::string("the status is ") + to_string(r_.info.status));
  }

  /// The values by which the rank is counted are within d, and a factor `slack`, of the singular
  /// values.
  void rank(const kobalt::RankOptions& options, Wide slack) {
    const Wide threshold = rcond(options) * value(0);
    const int found = r_.info.rank;
    verdict.holds(found >= 0 && found <= k_ && value(found) <= slack * threshold + bounds_.d &&
                      (found == 0 || slack * value(found - 1) + bounds_.d > threshold),
                  "the rank is " + std::to_string(found));
  }

  const SolverResult& r_;
  const Dense& a_;
  ScalarKind kind_;
  support::Limits limits_;
  support::Bounds bounds_;
  Dense sigma_;
  int k_;
};

}  // namespace

const char* name_of(Routine routine) {
  constexpr std::array names{"lu",    "lu_solve", "cholesky",    "cholesky_solve", "trsm",
                             "solve", "inverse",  "determinant", "slogdet",        "rcond",
                             "lstsq", "pinv",     "polar",       "eigh",           "eigh_values"};
  return names.at(static_cast<std::size_t>(routine));
}

SolverResults run_solver(const Config& config, const SolverInputs& inputs, const SolverCall& call) {
  announce(name_of(call.routine), config, inputs.a);
  show("A", inputs.a, config.kind);
  show("B", inputs.b, config.kind);
  SolverResults results = config.is_variant() ? variant_of(config).solver(config, inputs, call)
                                              : support::with_scalar(config.kind, [&]<class T>(T) {
                                                  return run_solver_as<T>(config, inputs, call);
                                                });
  show("A after", results, &SolverResult::a, config.kind);
  show("X", results, &SolverResult::x, config.kind);
  if (call.routine == Routine::polar) show("P", results, &SolverResult::p, config.kind);
  if (!results[0].w.entries.empty()) show("w", results, &SolverResult::w, config.kind);
  return results;
}

SolverInputs with_right_sides(const Matrices& a, ScalarKind kind, const SolverCall& call) {
  SolverInputs inputs{a, {}, {}};
  if (!call.substitutes() && call.routine != Routine::solve && call.routine != Routine::lstsq)
    return inputs;
  for (const Dense& given : a) {
    const Dense read =
        call.side == kobalt::Side::left ? as_read(given, call) : transposed(as_read(given, call));
    const Dense unit =
        all_finite(read) ? scaled(read, -exponent_of(read)) : Dense(read.rows, read.cols, 1);
    // A solution in the row space is the one of least norm.
    Dense x = product(adjoint(unit),
                      support::Sampler(kind, 1).random(read.rows, call.as_vectors ? 1 : call.nrhs));
    x = scaled(x, -exponent_of(x) - std::ilogb(read.cols + 1) - 3);
    const Dense b = rounded(scaled(product(unit, x), exponent_of(read)), kind);
    inputs.b.push_back(call.side == kobalt::Side::left || call.as_vectors ? b : transposed(b));
  }
  return inputs;
}

testing::AssertionResult is_solved(const SolverResult& result, const Dense& given, const Dense& b,
                                   ScalarKind kind, const SolverCall& call) {
  using enum Routine;
  const Dense a = as_read(given, call);
  Verdict verdict;
  for (int k = 0; call.routine == lu && k < result.pivots.rows; ++k)
    verdict.holds(result.pivots(k, 0).real() >= k && result.pivots(k, 0).real() < a.rows,
                  "a pivot is out of range");
  if (call.routine != lstsq && call.routine != pinv)
    verdict.holds(result.info.rank == -1, "a rank is set");
  if (!verdict.result()) return verdict.result();
  const bool all_lost = result.info.status == Status::non_finite && all_nan(result.x) &&
                        all_nan(result.p) && all_nan(result.w);
  if (!all_finite(a) || !all_finite(b)) {
    return verdict
        .holds(call.substitutes() ? !all_finite(result.x) : all_lost, "NaN or Inf went unreported")
        .result();
  }

  Judge judge(result, a, kind);
  if (call.routine >= pinv && all_lost && judge.norm_overflows()) return verdict.result();
  if (call.routine == lu) judge.lu();
  if (call.routine == cholesky) judge.cholesky(given);
  if (call.routine == solve || call.routine == lu_solve || call.routine == cholesky_solve)
    judge.system(b);
  if (call.routine == inverse) judge.system(support::identity(a.rows));
  if (call.routine == determinant) judge.determinant();
  if (call.routine == slogdet) judge.slogdet();
  if (call.routine == rcond) judge.reciprocal_condition();
  if (call.routine == lstsq) judge.lstsq(b, call.rank);
  if (call.routine == pinv) judge.pinv(call.rank);
  if (call.routine == polar) judge.polar(call.polar);
  if (call.routine >= eigh) judge.eigh(call.routine == eigh);
  if (call.routine != trsm) return judge.verdict.result();

  const bool row = call.as_vectors && call.side == kobalt::Side::right;
  SolverResult turned = result;
  Dense target = row ? transposed(b) : b;
  for (Complex& x : target.entries) x *= trsm_alpha;
  if (row) turned.x = transposed(result.x);
  Judge triangular(turned, a, kind);
  triangular.system(target, call.side == kobalt::Side::right);
  return triangular.verdict.result();
}

void expect_solved(const Config& config, const Matrices& a, const SolverCall& call) {
  const Case one;
  if (!one.wanted()) return;
  SolverInputs inputs = with_right_sides(a, config.kind, call);
  std::vector<bool> factored(a.size(), true);
  if (call.routine == Routine::lu_solve || call.routine == Routine::cholesky_solve) {
    const bool pivoted = call.routine == Routine::lu_solve;
    const SolverResults factors =
        run_solver(config, {a, {}, {}}, {pivoted ? Routine::lu : Routine::cholesky});
    for (std::size_t b = 0; b < a.size(); ++b) {
      inputs.a[b] = factors[b].a;
      if (pivoted) inputs.pivots.push_back(factors[b].pivots);
      factored[b] = factors[b].info.status == Status::success;
    }
  }
  const SolverResults results = run_solver(config, inputs, call);
  for (std::size_t b = 0; b < a.size(); ++b) {
    if (!factored[b]) continue;
    EXPECT_TRUE(
        is_solved(results[b], a[b], inputs.b.empty() ? Dense() : inputs.b[b], config.kind, call))
        << "matrix " << b;
  }
}

}  // namespace test
