#include "harness/each_kernel.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "src/kernel_probe.hpp"
#include "support/kernel_names.hpp"

namespace test {

using kobalt::impl::Choice;
using kobalt::impl::Kernel;
using kobalt::impl::KernelProbe;
using kobalt::impl::Launched;

void with_each_kernel(const std::function<void()>& checks, Kernel out_of_reach) {
  // For each kernel, the routines that have it. A routine is known by its list of candidates.
  std::map<Kernel, std::set<const Choice*>> untried;
  const KernelProbe unforced;
  checks();
  for (const Launched& launch : unforced.launched()) {
    for (const Choice& choice : launch.candidates)
      untried[choice.kernel].insert(launch.candidates.data());
  }
  EXPECT_FALSE(untried.empty()) << "no batch call was made";
  untried.erase(out_of_reach);
  for (auto& [kernel, routines] : untried) {
    SCOPED_TRACE("with the kernel " + support::name_of(kernel) + " forced");
    const KernelProbe probe(kernel);
    checks();
    for (const Launched& launch : probe.launched()) {
      if (launch.choice().kernel == kernel) routines.erase(launch.candidates.data());
    }
    EXPECT_TRUE(routines.empty()) << "it never ran";
  }
}

}  // namespace test
