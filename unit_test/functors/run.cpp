// The runners of one library, for one KOBALT_SCALAR.
#include "functors/batches.hpp"
//
#include "kobalt_scalar.hpp"

namespace test::functors::KOBALT_LIBRARY {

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
        Runner{std::string(name), !calls::is_drop_in, support::kind_of<T>, level, {}});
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
