// For tests and benchmarks: batch calls that run a kernel of their choosing, and tell which one
// ran. call/forcing.hpp does the same inside a user's kernel.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "kobalt/call/kernel.hpp"

namespace kobalt::impl {

/// What a routine chose for one group of matrices of the same shape.
struct Launched {
  std::span<const Choice> candidates;
  int place = 0;

  [[nodiscard]] const Choice& choice() const { return candidates[place]; }
};

/// While it lives, it governs the calling thread's batch calls, but not the routines that those run
/// as their own phases.
class KernelProbe {
 public:
  /// Where the `forced` kernel cannot take a problem, the routine's last resort runs.
  explicit KernelProbe(Kernel forced = Kernel::any)
      : forced_(forced), outer_(std::exchange(innermost(), this)) {}
  ~KernelProbe() { innermost() = outer_; }
  KernelProbe(const KernelProbe&) = delete;
  KernelProbe& operator=(const KernelProbe&) = delete;

  [[nodiscard]] const std::vector<Launched>& launched() const { return launched_; }

  /// Calls `launch(the forced kernel)`, and keeps what it returns.
  template <class Launch>
  static void observe(const Launch& launch) {
    KernelProbe* const probe = std::exchange(innermost(), nullptr);
    const struct Restore {
      KernelProbe* probe;
      ~Restore() { innermost() = probe; }
    } restore{probe};
    const Launched launched = launch(probe != nullptr ? probe->forced_ : Kernel::any);
    if (probe != nullptr) probe->launched_.push_back(launched);
  }

 private:
  static KernelProbe*& innermost() {
    static thread_local KernelProbe* probe = nullptr;
    return probe;
  }

  Kernel forced_;
  KernelProbe* outer_;
  std::vector<Launched> launched_;
};

}  // namespace kobalt::impl
