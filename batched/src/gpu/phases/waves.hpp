// A warp takes a log of QR steps to some rows in shared memory, a row a lane. Four steps follow
// each other along the row, one column apart, so that an entry is loaded once for four rotations.
// Van Zee, van de Geijn and Quintana-Orti, ACM Trans. Math. Software 40 (2014).
#pragma once

#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/step/rotation.hpp"
#include "kobalt/worker/block.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Its rotations are those of the columns from `first` to `last`.
struct LoggedStep {
  int first;
  int last;
};

template <RealNumber R>
class Waves {
  static constexpr int interleaved = 4;  // steps
  static constexpr int length = 8;       // columns of a chunk
  static constexpr int ahead = 2;        // chunks on their way from the log

  struct alignas(2 * sizeof(R)) Pair {
    R c;
    R s;
  };
  /// Its steps reach from `all.first` to `all.last`, and the first of them is at `column`.
  struct alignas(16) Chunk {
    Pair rotations[length][interleaved];
    LoggedStep all;
    int column;
  };

 public:
  static constexpr std::size_t shared_bytes = (ahead + 2) * sizeof(Chunk);

  /// `log` has each step's c and s in turn.
  __device__ Waves(Vector<LoggedStep> steps, const R* log, void* shared)
      : steps_(steps),
        log_(reinterpret_cast<const Pair*>(log)),
        ring_(static_cast<Chunk*>(shared)),
        next_(step_at(0)) {}

  __device__ void replay(Matrix<R> rows) {
    const int lane = static_cast<int>(threadIdx.x);
    R carried[interleaved] = {};
    for (int turn = 0;; ++turn) {
      fetch(ring_[turn % (ahead + 2)]);
      finish_earlier_copies<ahead>();
      __syncthreads();
      if (turn < ahead) continue;
      const Chunk& now = ring_[(turn - ahead) % (ahead + 2)];
      if (now.all.last == 0) return;
      if (lane < rows.rows) rotate(now, rows.row(lane), carried);
    }
  }

 private:
  /// The calling lane's of the steps from `first` on.
  __device__ LoggedStep step_at(int first) const {
    const int t = first + group_.lane();
    return t < steps_.size ? steps_[t] : LoggedStep{};
  }

  __device__ void start_steps() {
    own_ = next_;
    next_ = step_at(done_ += interleaved);
    unrolled<interleaved>([&](int t) {
      if (t == group_.lane()) own_log_ = log_ - own_.first;
      log_ += group_.from(t, own_.last - own_.first);
    });
    all_.last = largest_across<1, interleaved>(group_, own_.last);
    all_.first = -largest_across<1, interleaved>(group_, own_.last > 0 ? -own_.first : -all_.last);
    column_ = all_.first;
  }

  /// Outside its own columns, a step's rotation is the identity.
  __device__ void fetch(Chunk& to) {
    if (column_ > all_.last + interleaved) start_steps();
    if (const int t = static_cast<int>(threadIdx.x) / interleaved; t < length) {
      Pair& place = to.rotations[t][group_.lane()];
      if (const int i = column_ + t - group_.lane() - 1; i >= own_.first && i < own_.last) {
        start_copy<sizeof(Pair)>(&place, own_log_ + i);
      } else {
        place = {1, 0};
      }
    }
    if (threadIdx.x == 0) {
      to.all = all_;
      to.column = column_;
    }
    column_ += length;
  }

  /// Each step carries one column, and hands the one before it to the next step.
  __device__ static void rotate(const Chunk& now, Vector<R> row, R (&carried)[interleaved]) {
    const LoggedStep all = now.all;
    const int column = now.column;
    R x[length];
    unrolled<length>([&](int t) { x[t] = column + t <= all.last ? row[column + t] : R(0); });
    unrolled<length * interleaved>([&](int u) {
      const Pair pair = now.rotations[u / interleaved][u % interleaved];
      Rotation<R>{pair.c, pair.s}.apply(carried[u % interleaved], x[u / interleaved]);
      Kokkos::kokkos_swap(carried[u % interleaved], x[u / interleaved]);
    });
    unrolled<length>([&](int t) {
      if (const int j = column + t - interleaved; j >= all.first && j <= all.last) row[j] = x[t];
    });
  }

  LaneGroup<interleaved> group_ = LaneGroup<interleaved>{}.with_warp();
  Vector<LoggedStep> steps_;
  const Pair* log_;
  Chunk* ring_;
  LoggedStep next_;
  LoggedStep own_{};
  LoggedStep all_{};
  const Pair* own_log_ = nullptr;
  int done_ = 0;
  int column_ = length;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
