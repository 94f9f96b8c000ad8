// GEMM on a ragged batch, on a CPU. It is bound by memory, and the matrices of one group lie too
// far apart for the hardware to prefetch. So it takes the batch in its own order, each matrix on
// the kernel of its group.
#pragma once

#include <algorithm>
#include <vector>

#include "src/cpu/gemm_kernel.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class In>
class MixedGemmKernel {
 public:
  static constexpr int width = 1;

  explicit MixedGemmKernel(const std::vector<GemmBatch<In>>& groups) : groups_(groups) {
    std::int64_t lead = 4096;  // enough to reach past one product, within the first cache
    for (const GemmBatch<In>& group : groups)
      lead = larger<std::int64_t>(lead, sizeof(*group.c.data) * group.c.rows * group.c.cols);
    lead = smaller<std::int64_t>(lead, 16384);
    for (const GemmBatch<In>& group : groups) {
      workspace_bytes_ =
          larger(workspace_bytes_, kernels_.emplace_back(group, lead).workspace_bytes());
      count_ = larger(count_, group.c.indices[group.c.count - 1] + 1);
    }
  }

  std::int64_t count() const { return count_; }
  std::size_t workspace_bytes() const { return workspace_bytes_; }

  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    struct Turn {
      const GemmKernel<In>* kernel = nullptr;  // none for an empty matrix
      std::int64_t place = 0;                  // in its group
    };
    const auto window = static_cast<std::int64_t>(larger<std::size_t>(4 * groups_.size(), 4096));
    std::vector<Turn> turns;
    for (; first < last; first += window) {
      turns.assign(smaller(window, last - first), {});
      for (std::size_t g = 0; g < groups_.size(); ++g) {
        const Layout& c = groups_[g].c;
        std::int64_t place = std::lower_bound(c.indices, c.indices + c.count, first) - c.indices;
        for (; place < c.count && c.indices[place] < first + std::ssize(turns); ++place)
          turns[c.indices[place] - first] = {&kernels_[g], place};
      }
      for (const Turn& turn : turns) {
        if (turn.kernel != nullptr) turn.kernel->run(turn.place, turn.place + 1, workspace);
      }
    }
  }

 private:
  const std::vector<GemmBatch<In>>& groups_;
  std::vector<GemmKernel<In>> kernels_;
  std::size_t workspace_bytes_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
