// The operands of the calls of support/functor_calls.hpp, in guarded memory.
#pragma once

#include "support/functor_calls.hpp"
//
#include "functors/run.hpp"
#include "harness/guarded.hpp"
#include "harness/launch.hpp"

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

}  // namespace test::functors::KOBALT_LIBRARY
