// What Kokkos Tools would see while this lives.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

namespace test {

class ToolEvents {
 public:
  ToolEvents() {
    namespace tools = Kokkos::Tools::Experimental;
    events().clear();
    tools::set_begin_parallel_for_callback(note<'k'>);
    tools::set_begin_parallel_reduce_callback(note<'k'>);
    tools::set_begin_parallel_scan_callback(note<'k'>);
    tools::set_begin_fence_callback(note<'f'>);
  }
  ~ToolEvents() { Kokkos::Tools::Experimental::set_callbacks({}); }
  ToolEvents(const ToolEvents&) = delete;
  ToolEvents& operator=(const ToolEvents&) = delete;

  /// Each kernel's label, and "fence: " with each fence's, since the last time.
  std::vector<std::string> take() const { return std::exchange(events(), {}); }

 private:
  static std::vector<std::string>& events() {
    static std::vector<std::string> seen;
    return seen;
  }
  template <char Kind>
  static void note(const char* label, std::uint32_t /*device*/, std::uint64_t* /*event*/) {
    const std::string text = label;
    // Kokkos fences around each kernel for a tool's own sake.
    if (text.find("Profile Tool Fence") == std::string::npos)
      events().push_back(Kind == 'f' ? "fence: " + text : text);
  }
};

}  // namespace test
