// The runners of one library, for one KOBALT_SCALAR.
#include "functors/run.hpp"

#include "support/functor_calls.hpp"
//
#include "harness/counts_barriers.hpp"
#include "harness/guarded.hpp"
#include "harness/launch.hpp"
#include "kobalt_scalar.hpp"

namespace test::functors::KOBALT_LIBRARY {

namespace calls = support::KOBALT_LIBRARY;

template <class T>
struct Batches {
  using R = kobalt::impl::Real<T>;
  Kokkos::Array<AnyView<T***>, 4> matrices;
  Kokkos::Array<AnyView<T**>, 3> vectors;
  AnyView<int**> p;
  AnyView<R**> d;
  AnyView<int*> codes, ranks;
  int rank;

  KOKKOS_FUNCTION auto at(int i) const {
    using Contiguous = Kokkos::View<T*, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;
    std::conditional_t<calls::is_drop_in, AnyView<T*>, Contiguous> w = slice_at(vectors[2], i);
    return calls::Slices<AnyView<T**>, AnyView<T*>, decltype(w), AnyView<int*>, AnyView<R*>>{
        slice_at(matrices[0], i),
        slice_at(matrices[1], i),
        slice_at(matrices[2], i),
        slice_at(matrices[3], i),
        slice_at(vectors[0], i),
        slice_at(vectors[1], i),
        w,
        slice_at(p, i),
        slice_at(d, i),
        rank};
  }
};

template <class T>
Problems with_batches(const Config& config, Problems all,
                      const std::function<void(const Batches<T>&)>& call) {
  const auto gather = [&](char letter) {
    Matrices list;
    for (const auto& problem : all) list.push_back(problem.at(letter));
    return list;
  };
  std::vector<Guarded<T>> own;
  for (const char letter : support::functor_letters.substr(0, 7))
    own.emplace_back(config, gather(letter));
  const Guarded<int> p(config, gather('p'));
  const Guarded<kobalt::impl::Real<T>> d(config, gather('d'));
  const GuardedList<int> codes(config, all.size()), ranks(config, all.size());
  call({{own[0].view(), own[1].view(), own[2].view(), own[3].view()},
        {own[4].vectors(), own[5].vectors(), own[6].vectors()},
        p.vectors(),
        d.vectors(),
        codes.view(),
        ranks.view(),
        all[0].rank});
  for (std::size_t t = 0; t < support::functor_letters.size(); ++t) {
    const Matrices found = t < 7 ? own[t].read() : (t == 7 ? p.read() : d.read());
    for (std::size_t i = 0; i < all.size(); ++i) all[i][support::functor_letters[t]] = found[i];
  }
  const auto found_codes = codes.read();
  const auto found_ranks = ranks.read();
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].code = found_codes[i];
    all[i].rank = found_ranks[i];
  }
  return all;
}

/// One kernel serves all calls of a form, since each launch of its own would take long to compile.
template <class T, int Form>
struct Kernel {
  Batches<T> all;
  int which;

  template <class Call, class Who, class Operands>
  __attribute__((noinline)) KOKKOS_FUNCTION static int apart(const Who& member, Operands& o) {
    if constexpr (calls::is_drop_in || Call::upstream_has) {
      return static_cast<int>(Call::invoke(member, o));
    } else {
      return -1;
    }
  }

  template <class Who, class Operands>
  KOKKOS_FUNCTION int invoke(const Who& member, Operands& o) const {
    int number = 0;
#define KOBALT_TRY(call, ...) \
  if (number++ == which) return apart<typename calls::Calls<Form, false>::call##_call>(member, o);
    KOBALT_FUNCTOR_CALLS(KOBALT_TRY)
    return -1;
  }

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int i) const {
    auto o = all.at(i);
    if constexpr (std::is_same_v<Caller, InsideLanes>) {
      record(caller, all.codes(i), invoke(caller.member, o));
    } else {
      record(caller, all.codes(i), invoke(caller, o));
    }
    record(caller, all.ranks(i), o.rank);
  }
};

template <class T, int Form>
void offer_form(Level level) {
  std::vector<std::string_view> names;
#define KOBALT_NAME(call, ...) names.emplace_back(#call);
  KOBALT_FUNCTOR_CALLS(KOBALT_NAME)
  std::vector<std::string_view> offered;
  calls::Calls<Form, false>::each([&](auto call) { offered.push_back(call.name); });
  for (const std::string_view name : offered) {
    const int which = static_cast<int>(std::ranges::find(names, name) - names.begin());
    Runner& runner = runners().emplace_back(
        Runner{std::string(name), !calls::is_drop_in, support::kind_of<T>, level, {}, {}});
    runner.run = [=](Layout layout, const Problems& in) {
      const int count = static_cast<int>(in.size());
      return with_batches<T>({support::kind_of<T>, level, layout}, in, [&](const Batches<T>& all) {
        const Kernel<T, Form> kernel{all, which};
        if constexpr (Form == 0) each_by_thread(count, kernel);
        // Some of upstream's forms race among several threads.
        if constexpr (Form == 1) each_by_lane(count, kernel, calls::is_drop_in ? 2 : 1);
        if constexpr (Form == 2)
          each_by_team(count, calls::is_drop_in ? static_cast<int>(layout) + 2 * count : 1, kernel);
      });
    };
    if constexpr (calls::is_drop_in && Form == 1 && std::is_same_v<T, double>) {
      runner.barriers = [=](const support::FunctorOperands& in) {
        int count = 0;
        with_batches<T>({support::kind_of<T>, Level::host_batch}, {in}, [&](const Batches<T>& all) {
          auto o = all.at(0);
          Kernel<T, Form>{all, which}.invoke(CountsBarriers{{}, &count}, o);
        });
        return count;
      };
    }
  }
}

// Each form and each type, and double in all forms.
template <class T>
const bool offered = [] {
  constexpr auto kind = support::kind_of<T>;
  if constexpr (kind != ScalarKind::complex64) offer_form<T, 0>(Level::serial_functor);
  if constexpr (kind == ScalarKind::float64 || kind == ScalarKind::complex64)
    offer_form<T, 1>(Level::team_functor);
  if constexpr (kind == ScalarKind::float64 || kind == ScalarKind::complex128)
    offer_form<T, 2>(Level::team_vector_functor);
  return true;
}();
template const bool offered<KOBALT_SCALAR>;

}  // namespace test::functors::KOBALT_LIBRARY
