#include "support/functor_cases.hpp"

#include "support/band.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace support {
namespace {

using Operands = FunctorOperands;
constexpr double alpha = functor_alpha;
constexpr double beta = functor_beta;

template <class F>
Dense made(int rows, int cols, const F& entry) {
  Dense a(rows, cols);
  for (int t = 0; t < rows * cols; ++t) a.entries[t] = entry(t / cols, t % cols);
  return a;
}

template <class F>
void replace(Dense& a, const F& entry) {
  a = made(a.rows, a.cols, entry);
}

Dense op(char trans, const Dense& a) {
  return trans == 'n' ? a : (trans == 't' ? transposed(a) : adjoint(a));
}

Dense blend(Complex p, const Dense& x, Complex q, const Dense& y) {
  return made(x.rows, x.cols, [&](int i, int j) { return p * x(i, j) + q * y(i, j); });
}

Dense solved(const Dense& a, const Dense& b) {
  Dense lu = with_slack(a);
  Dense x = with_slack(b);
  std::vector<lapack_int> places(a.rows);
  LAPACKE_zgesv(LAPACK_ROW_MAJOR, a.rows, b.cols, lu.entries.data(), a.rows, places.data(),
                x.entries.data(), b.cols);
  return corner(x, b.rows, b.cols);
}

bool is_in(char uplo, int i, int j) { return uplo == 'l' ? j <= i : j >= i; }

Dense triangle(char uplo, char diag, const Dense& a) {
  return made(a.rows, a.cols, [&](int i, int j) {
    return i == j && diag == 'u' ? 1 : (is_in(uplo, i, j) ? a(i, j) : 0);
  });
}

Dense lu_product(const Dense& lu) {
  return product(triangle('l', 'u', lu), triangle('u', 'n', lu));
}

/// The matrix whose main diagonal is that row of the storage.
Dense unbanded(const Dense& ab, int main) {
  return made(ab.cols, ab.cols, [&](int i, int j) {
    return main + i - j >= 0 && main + i - j < ab.rows ? ab(main + i - j, j) : 0;
  });
}

int place(const Dense& p, int k) { return static_cast<int>(p(k, 0).real()); }

Dense exchanged(Dense a, const Dense& p, bool forward, bool relative) {
  for (int step = 0; step < p.rows; ++step) {
    const int k = forward ? step : p.rows - 1 - step;
    for (int j = 0; j < a.cols; ++j) std::swap(a(k, j), a(place(p, k) + (relative ? k : 0), j));
  }
  return a;
}

/// The matrix that gbtrf's factors stand for, with two diagonals in L and three in U.
Dense band_lu_product(const Dense& ab, const Dense& p) {
  const Dense lu = unbanded(ab, 3);
  Dense a = upper_triangle(lu);
  for (int k = a.rows - 1; k >= 0; --k) {
    for (int j = 0; j < a.cols; ++j) {
      for (int i = k + 1; i < a.rows; ++i) a(i, j) += lu(i, k) * a(k, j);
      std::swap(a(k, j), a(place(p, k), j));
    }
  }
  return a;
}

Dense ldl_product(char uplo, const Dense& d, const Dense& e) {
  const Dense l = made(d.rows, d.rows, [&](int i, int j) {
    return i == j + 1 ? (uplo == 'l' ? e(j, 0) : std::conj(e(j, 0))) : Complex(i == j ? 1 : 0);
  });
  return product(made(d.rows, d.rows, [&](int i, int j) { return l(i, j) * d(j, 0); }), adjoint(l));
}

Dense q_of(const Dense& qr, const Dense& t) {
  return lapack_q(qr, made(t.rows, 1, [&](int i, int) { return 1.0 / t(i, 0); }), qr.rows);
}

/// Outputs that the call leaves unspecified, or that have been judged in another way.
void forget(Operands& in, Operands& out, std::string_view letters) {
  for (const char letter : letters) in[letter] = out[letter] = {};
}

void make_relative(Operands& in) {
  replace(in['p'], [&](int k, int) { return place(in['p'], k) - k; });
}

using Cases = std::map<std::string, FunctorCase>;

/// `t` has a letter for each tag: n, t or c; l or r; l or u; and u for a unit diagonal.
Cases products_and_solvers(const std::string& t) {
  using O = Operands;
  const auto by_triangle = [=](bool solves) {
    return [=](O& in, O&) {
      Dense a = op(t[2], triangle(t[1], t[3], in['a']));
      if (solves) a = solved(a, identity(a.rows));
      const Dense b = t[0] == 'l' ? product(a, in['b']) : product(in['b'], a);
      in['b'] = blend(alpha, b, 0, b);
    };
  };
  const auto gesv = [=](O& in, O& out) {
    in['x'] = solved(in['a'], in['y']);
    forget(in, out, t == "none" ? "e" : "ae");
    if (t == "none") out['a'] = lu_product(out['a']);
  };
  const auto mix_rows = [](O& in) { in['a'] = exchanged(in['a'], in['p'], true, false); };
  return {{"gemm",
           {"b",
            {},
            [=](O& in, O&) {
              in['c'] = blend(alpha, product(op(t[0], in['a']), op(t[1], in['b'])), beta, in['c']);
            }}},
          {"gemv",
           {"xy",
            {},
            [=](O& in, O&) {
              in['y'] = blend(alpha, product(op(t[0], in['a']), in['x']), beta, in['y']);
            }}},
          {"trsm", {"a", {}, by_triangle(true)}},
          {"trmm", {"a", {}, by_triangle(false)}},
          {"trsv",
           {"x",
            {},
            [=](O& in, O&) {
              in['x'] = solved(op(t[1], triangle(t[0], t[2], in['a'])),
                               blend(alpha, in['x'], 0, in['x']));
            }}},
          {"trtri",
           {"",
            {},
            [=](O& in, O&) {
              const Dense x = solved(triangle(t[0], t[1], in['a']), identity(in['a'].rows));
              replace(in['a'], [&](int i, int j) {
                return is_in(t[0], i, j) && (i != j || t[1] == 'n') ? x(i, j) : in['a'](i, j);
              });
            }}},
          {"lu", {"", {}, [](O&, O& out) { out['a'] = lu_product(out['a']); }}},
          {"solvelu",
           {"a", {}, [=](O& in, O&) { in['b'] = solved(op(t[0], lu_product(in['a'])), in['b']); }}},
          {"inverselu",
           {"w", [](O& in) { in['w'] = Dense(in['a'].rows * in['a'].rows, 1); },
            [](O& in, O&) { in['a'] = solved(lu_product(in['a']), identity(in['a'].rows)); }}},
          {"gesv",
           {"xy",
            [=](O& in) {
              in['e'] = Dense(in['a'].rows, in['a'].rows + 4);
              if (t != "none") mix_rows(in);
            },
            gesv}},
          {"getrf",
           {"p", mix_rows, [](O& in, O&) { std::tie(in['a'], in['p']) = lapack_lu(in['a']); }}},
          {"getrs",
           {"px",
            {},
            [=](O& in, O&) {
              in['x'] =
                  solved(op(t[0], exchanged(lu_product(in['a']), in['p'], false, false)), in['x']);
            }}},
          {"laswp",
           {"", {}, [=](O& in, O&) { in['a'] = exchanged(in['a'], in['p'], t == "f", false); }}},
          {"applypivot", {"", make_relative, [=](O& in, O&) {
                            const char side = t[0] == 'l' ? 'n' : 't';
                            in['a'] =
                                op(side, exchanged(op(side, in['a']), in['p'], t[1] == 'f', true));
                          }}}};
}

Cases banded(const std::string& t) {
  using O = Operands;
  const auto general = [](O& in) {
    const int n = in['a'].rows;
    in['a'] = band_of(in['a'], 2, 1).storage(3, 0);
    replace(in['p'], [&](int k, int) { return std::min(k + k % 3, n - 1); });
  };
  const auto triangular = [=](O& in) {
    const int width = t.back() == '1' ? 1 : 2;
    const Dense a = hermitian(in['a']);
    in['a'] =
        t[0] == 'l' ? band_of(a, width, 0).storage(0, 0) : band_of(a, 0, width).storage(width, 0);
  };
  const auto stored = [=](const Dense& ab) { return unbanded(ab, t[0] == 'l' ? 0 : ab.rows - 1); };
  const auto square = [=](const Dense& f) {
    return t[0] == 'l' ? product(f, adjoint(f)) : product(adjoint(f), f);
  };
  const auto beside = [](O& in) { in['y'] = scaled(corner(in['y'], in['y'].rows - 1, 1), -1); };
  return {
      {"gbtrf",
       {"p",
        [=](O& in) {
          in['a'] = in['b'];
          general(in);
        },
        [](O& in, O& out) {
          in['a'] = unbanded(in['a'], 3);
          out['a'] = band_lu_product(out['a'], out['p']);
          forget(in, out, "p");
        }}},
      {"gbtrs",
       {"px", general,
        [=](O& in, O&) {
          in['x'] = solved(op(t[0], band_lu_product(in['a'], in['p'])), in['x']);
        }}},
      {"pbtrf",
       {"", triangular,
        [=](O& in, O& out) {
          in['a'] = hermitian(op(t[0] == 'l' ? 'n' : 'c', stored(in['a'])));
          out['a'] = square(stored(out['a']));
        }}},
      {"pbtrs",
       {"x", triangular, [=](O& in, O&) { in['x'] = solved(square(stored(in['a'])), in['x']); }}},
      {"tbsv",
       {"x", triangular,
        [=](O& in, O&) {
          in['x'] = solved(op(t[1], triangle(t[0], t[2], stored(in['a']))), in['x']);
        }}},
      {"pttrf",
       {"y", beside,
        [](O&, O& out) {
          const Dense a = ldl_product('l', out['d'], out['y']);
          replace(out['d'], [&](int i, int) { return a(i, i); });
          replace(out['y'], [&](int i, int) { return a(i + 1, i); });
        }}},
      {"pttrs", {"xy", beside, [=](O& in, O&) {
                   in['x'] = solved(ldl_product(t[0], in['d'], in['y']), in['x']);
                 }}}};
}

Cases orthogonal(const std::string& t) {
  using O = Operands;
  const auto work = [](int times) {
    return [=](O& in) {
      in['a'] = in['b'];
      in['w'] = Dense(times * in['a'].rows, 1);
    };
  };
  const auto reflectors = [](O& in) {
    replace(in['x'], [&](int j, int) {
      double squares = 1;
      for (int i = j + 1; i < in['a'].rows; ++i) squares += std::norm(in['a'](i, j));
      return squares / 2;
    });
    in['w'] = in['y'];
  };
  const auto unpivoted = [](const Dense& a, const Dense& p) {
    return transposed(exchanged(transposed(a), p, false, true));
  };
  return {{"qr",
           {"xw", work(1),
            [](O& in, O& out) {
              out['a'] = product(q_of(out['a'], out['x']), upper_triangle(out['a']));
              forget(in, out, "x");
            }}},
          {"applyq",
           {"x", reflectors,
            [=](O& in, O&) {
              const Dense q = op(t[1] == 'n' ? 'n' : 'c', q_of(in['a'], in['x']));
              in['b'] = t[0] == 'l' ? product(q, in['b']) : product(in['b'], q);
            }}},
          {"qrp",
           {"xpw", work(2),
            [=](O& in, O& out) {
              out['a'] =
                  unpivoted(product(q_of(out['a'], out['x']), upper_triangle(out['a'])), out['p']);
              in.rank = in['a'].rows;
              forget(in, out, "xp");
            }}},
          {"utv",
           {"p", work(3),
            [=](O& in, O& out) {
              out['a'] = unpivoted(product(out['c'], upper_triangle(out['a'])), out['p']);
              out['c'] = product(adjoint(out['c']), out['c']);
              in['c'] = identity(in['a'].rows);
              in.rank = in['a'].rows;
              forget(in, out, "p");
            }}},
          {"solveutv",
           {"xpcw",
            [](O& in) {
              make_relative(in);
              in['w'] = in['y'];
              in.rank = in['a'].rows;
            },
            [](O& in, O&) {
              const Dense x = solved(upper_triangle(in['a']), product(adjoint(in['c']), in['y']));
              in['x'] = exchanged(x, in['p'], false, true);
            }}},
          {"svd", {t == "usv" ? "dcew" : "dw", work(1), [=](O& in, O& out) {
                     in['d'] = lapack_singular_values(in['a']);
                     replace(out['a'],
                             [&](int i, int j) { return out['c'](i, j) * out['d'](j, 0); });
                     out['a'] = product(out['a'], out['e']);
                     forget(in, out, t == "usv" ? "ce" : "a");
                   }}}};
}

Cases entrywise(const std::string& t) {
  using O = Operands;
  using Entry = std::function<Complex(O&, int, int)>;
  const auto each = [](const char* loose, char letter, const Entry& entry) {
    return FunctorCase{loose, {}, [=](O& in, O&) {
                         replace(in[letter], [&](int i, int j) { return entry(in, i, j); });
                       }};
  };
  const auto tagged = [](char trans, Complex x) { return trans == 'c' ? std::conj(x) : x; };
  const auto symmetric = [=](bool twice) {
    return each(twice ? "ay" : "a", 'a', [=](O& in, int i, int j) {
      const Dense& y = in[twice ? 'y' : 'x'];
      Complex sum = in['a'](i, j) + alpha * in['x'](i, 0) * tagged(t[1], y(j, 0));
      if (twice) sum += alpha * y(i, 0) * tagged(t[1], in['x'](j, 0));
      return !is_in(t[0], i, j) ? in['a'](i, j) : (i == j && t[1] == 'c' ? sum.real() : sum);
    });
  };
  return {{"copy", {"b", {}, [=](O& in, O&) { in['b'] = op(t[0], in['a']); }}},
          {"setidentity", each("", 'a', [](O&, int i, int j) { return i == j ? 1 : 0; })},
          {"set", each("", 'a', [](O&, int, int) { return alpha; })},
          {"scale", each("", 'a', [](O& in, int i, int j) { return alpha * in['a'](i, j); })},
          {"lacgv", each("", 'x', [](O& in, int i, int) { return std::conj(in['x'](i, 0)); })},
          {"addradial", each("", 'b',
                             [](O& in, int i, int j) {
                               return in['b'](i, j) +
                                      (i == j ? std::copysign(beta, in['b'](i, j).real()) : 0);
                             })},
          {"axpy",
           each("bx", 'b',
                [](O& in, int i, int j) { return in['b'](i, j) + in['x'](i, 0) * in['a'](i, j); })},
          {"xpay",
           each("bx", 'b',
                [](O& in, int i, int j) { return in['a'](i, j) + in['x'](i, 0) * in['b'](i, j); })},
          {"hadamard",
           each("bc", 'c', [](O& in, int i, int j) { return in['a'](i, j) * in['b'](i, j); })},
          {"dot",
           {"bx",
            {},
            [=](O& in, O&) {
              const Dense all = product(op(t[0], in['b']), adjoint(op(t[0], in['a'])));
              replace(in['x'], [&](int i, int) { return all(i, i); });
            }}},
          {"ger", each("a", 'a',
                       [=](O& in, int i, int j) {
                         return in['a'](i, j) + alpha * in['x'](i, 0) * tagged(t[0], in['y'](j, 0));
                       })},
          {"syr", symmetric(false)},
          {"syr2", symmetric(true)},
          {"swap", {"y", {}, [](O& in, O&) { std::swap(in['x'], in['y']); }}},
          {"rot",
           {"y",
            {},
            [](O& in, O&) {
              std::tie(in['x'], in['y']) = std::pair(blend(alpha, in['x'], beta, in['y']),
                                                     blend(alpha, in['y'], -beta, in['x']));
            }}},
          {"iamax", {"", {}, [](O& in, O&) {
                       const auto& x = in['x'].entries;
                       in.code = static_cast<int>(
                           std::ranges::max_element(x, {}, [](Complex z) { return std::abs(z); }) -
                           x.begin());
                     }}}};
}

}  // namespace

Dense corner(const Dense& a, int rows, int cols) {
  return made(rows, cols, [&](int i, int j) { return a(i, j); });
}

FunctorOperands FunctorCase::inputs(ScalarKind kind, int n, std::uint64_t seed) const {
  Sampler sampler(kind, seed);
  Operands in;
  for (const char letter : std::string_view("abce")) in[letter] = sampler.random(n, n);
  for (const char letter : std::string_view("xy")) in[letter] = sampler.random(n, 1);
  replace(in['a'],
          [&](int i, int j) { return i == j ? 3.0 + in['a'](i, j) : in['a'](i, j) / (1.0 * n); });
  in['p'] = made(n, 1, [&](int k, int) { return k + (5 * k + seed) % (n - k); });
  in['d'] = made(n, 1, [&](int k, int) { return 3 + in['c'](k, 0).real(); });
  in['w'] = Dense(0, 1);
  if (prepare) prepare(in);
  for (auto& [letter, operand] : in) operand = rounded(operand, kind);
  return in;
}

Wide FunctorCase::error(ScalarKind kind, Operands in, Operands out) const {
  const int n = in['b'].rows;
  reconcile(in, out);
  forget(in, out, "w");
  Wide worst = in.code == out.code && in.rank == out.rank ? 0 : INFINITY;
  for (const auto& [letter, expected] : in) {
    if (expected.entries.empty()) continue;
    worst = worse(
        worst, largest_difference(expected, out[letter]) / std::max(largest_part(expected), 1.0));
  }
  return worst / (100 * n * limits_of(kind).epsilon);
}

FunctorCase functor_case(const std::string& name) {
  const std::size_t split = name.find('_');
  const std::string tags = split == std::string::npos ? "" : name.substr(split + 1);
  Cases all;
  for (const auto group : {products_and_solvers, banded, orthogonal, entrywise})
    all.merge(group(tags));
  return all.at(name.substr(0, split));
}

}  // namespace support
