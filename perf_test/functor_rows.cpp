// One library's functors in the form KOBALT_FORM.
#include "support/functor_calls.hpp"
//
#include "functors.hpp"
#include "in_kernel.hpp"

namespace perf::functors::KOBALT_LIBRARY {

namespace calls = support::KOBALT_LIBRARY;
using Kokkos::ALL;
using Kokkos::subview;
using support::FunctorOperands;
constexpr auto kind = support::ScalarKind::float64;
constexpr int distinct = 31;
using Wide = KokkosBatched::Vector<KokkosBatched::SIMD<double>, on_gpu ? 2 : 4>;

/// Fills `to` with the problems of `from`, over and over.
template <class View>
void repeat(const View& to, const View& from) {
  const int cols = View::rank == 3 ? to.extent_int(View::rank - 1) : 1;
  Kokkos::parallel_for(
      "fill", to.extent(0), KOKKOS_LAMBDA(int b) {
        for (int i = 0; i < to.extent_int(1); ++i) {
          for (int j = 0; j < cols; ++j) to.access(b, i, j) = from.access(b % from.extent(0), i, j);
        }
      });
}

/// Interleaved for a GPU's threads. Upstream needs its workspace contiguous.
template <class T, int Form>
struct Batches {
  using Layout = std::conditional_t<Form == 0, ThreadLayout, Kokkos::LayoutRight>;
  Kokkos::Array<Kokkos::View<T***, Layout>, 4> matrices;
  Kokkos::Array<Kokkos::View<T**, Layout>, 2> vectors;
  Kokkos::View<T**, Kokkos::LayoutRight> w;
  Kokkos::View<int**, Layout> p;
  Kokkos::View<double**, Layout> d;
  Kokkos::View<int* [2]> results;
  int rank;

  template <class F, class... Others>
  void each(const F& f, const Others&... others) {
    for (int t = 0; t < 4; ++t) f("abce"[t], matrices[t], others.matrices[t]...);
    for (int t = 0; t < 2; ++t) f("xy"[t], vectors[t], others.vectors[t]...);
    f('w', w, others.w...);
    f('p', p, others.p...);
    f('d', d, others.d...);
  }

  /// Only a batch that is no longer than the samples holds them.
  Batches(const std::vector<FunctorOperands>& samples, std::int64_t count)
      : results("results", count), rank(samples[0].rank) {
    each([&]<class View>(char letter, View& view) {
      const support::Dense& first = samples[0].at(letter);
      if constexpr (View::rank == 3) {
        view = View("operand", count, first.rows, first.cols);
      } else {
        view = View("operand", count, first.rows);
      }
      if (count > distinct) return;
      const auto host = Kokkos::create_mirror_view(view);
      for (std::int64_t b = 0; b < count; ++b) {
        const support::Dense& a = samples[b].at(letter);
        for (int t = 0; t < a.rows * a.cols; ++t)
          host.access(b, t / a.cols, t % a.cols) = a.entries[t].real();
      }
      Kokkos::deep_copy(view, host);
    });
  }

  void fill_from(const Batches& other) {
    each([](char, const auto& to, const auto& from) { repeat(to, from); }, other);
    repeat(results, other.results);
  }

  /// The first problem, or its first lane.
  FunctorOperands first() {
    FunctorOperands out;
    each([&](char letter, const auto& view) {
      const auto host = support::on_host(view);
      support::Dense& a = out[letter] = support::Dense(
          view.extent_int(1), view.rank() == 3 ? view.extent_int(view.rank() - 1) : 1);
      for (int t = 0; t < a.rows * a.cols; ++t) {
        const auto& entry = host.access(0, t / a.cols, t % a.cols);
        if constexpr (requires { entry[0]; }) {
          a.entries[t] = entry[0];
        } else {
          a.entries[t] = entry;
        }
      }
    });
    const auto host = support::on_host(results);
    out.code = host(0, 0);
    out.rank = host(0, 1);
    return out;
  }
};

/// Slices that cost nothing unless the call uses them. In so large a file, GCC would leave each
/// `subview` as a call, and nine of them outweigh a small functor.
template <class View>
__attribute__((flatten)) KOKKOS_FORCEINLINE_FUNCTION auto slice(const View& all, int i) {
  const Kokkos::View<typename View::data_type, typename View::array_layout, Kokkos::MemoryUnmanaged>
      plain = all;
  if constexpr (View::rank == 3) {
    return subview(plain, i, ALL, ALL);
  } else {
    return subview(plain, i, ALL);
  }
}

template <class T, int Form, class Call>
struct Kernel {
  Batches<T, Form> all;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Member& member, int i) const {
    calls::Slices<decltype(slice(all.matrices[0], i)), decltype(slice(all.vectors[0], i)),
                  decltype(slice(all.w, i)), decltype(slice(all.p, i)), decltype(slice(all.d, i))>
        o{slice(all.matrices[0], i), slice(all.matrices[1], i),
          slice(all.matrices[2], i), slice(all.matrices[3], i),
          slice(all.vectors[0], i),  slice(all.vectors[1], i),
          slice(all.w, i),           slice(all.p, i),
          slice(all.d, i),           all.rank};
    all.results(i, 0) = static_cast<int>(Call::invoke(member, o));
    if (i == 0) all.results(0, 1) = o.rank;
  }
  KOKKOS_FUNCTION void operator()(int i) const { solve(0, i); }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    solve(member, member.league_rank());
  }
};

/// A trial that lacks its `run`, and the operands for that.
template <class T, int Form>
std::pair<Trial, Batches<T, Form>> trial_of(const std::string& name, const Case& c) {
  const support::FunctorCase rules = support::functor_case(name);
  std::vector<FunctorOperands> samples;
  for (int i = 0; i < distinct; ++i) samples.push_back(rules.inputs(kind, c.n, i + 1));
  const double least = Form == 0 ? 65536 : 8192;
  const std::int64_t count = c.length(on_gpu ? std::max(0x1p21, least * c.n * c.n) : 1 << 15);
  const auto given = std::make_shared<Batches<T, Form>>(samples, distinct);
  const auto own = std::make_shared<Batches<T, Form>>(samples, count);
  const Trial trial{count,
                    [=] { own->fill_from(*given); },
                    {},
                    [=] {
                      Batches<T, Form> one(samples, 1);
                      one.fill_from(*own);
                      return static_cast<double>(rules.error(kind, samples[0], one.first()));
                    }};
  return {trial, *own};
}

template <class T, int Form, class Call>
void add(const char* row) {
  std::string job = std::string(Call::name) + std::array{"-serial", "-team", "-team_vector"}[Form];
  if (std::is_same_v<T, Wide>) job += "-simd";
  add_row(job, [=](const Case& c) {
    return Row{row, calls::is_drop_in ? (Form == 0 ? "serial" : "team") : "peer", [=] {
                 auto [trial, all] = trial_of<T, Form>(std::string(Call::name), c);
                 const Kernel<T, Form, Call> kernel{all};
                 if constexpr (Form == 0) {
                   trial.run = [=, count = trial.count] {
                     Kokkos::parallel_for("thread_each", count, kernel);
                   };
                   return trial;
                 } else {
                   return on_best_teams(trial, kernel, Form == 2);
                 }
               }};
  });
}

template <int Form, bool Blocked>
void add_all(const char* row) {
  calls::Calls<Form, Blocked>::each([&]<class Call>(Call /*call*/) {
    if constexpr (Call::upstream_has && (!Blocked || Call::has_blocked)) {
      add<double, Form, Call>(row);
      constexpr std::array for_ifpack2{"gemm_nn", "gemv_n", "trsm_runn", "trsv_lnu", "lu"};
      if constexpr (Form == (on_gpu ? 1 : 0) && std::ranges::count(for_ifpack2, Call::name) > 0)
        add<Wide, Form, Call>(row);
    }
  });
}

const bool offered = [] {
  add_all<KOBALT_FORM, false>(calls::is_drop_in ? "kobalt_functor" : "kokkos_kernels");
#if !defined(KOBALT_DROP_IN) && KOBALT_FORM < 2
  add_all<KOBALT_FORM, true>("kokkos_kernels_blocked");
#endif
  return true;
}();

}  // namespace perf::functors::KOBALT_LIBRARY
