// The handle of `BatchedGemm`. Kobalt chooses its own kernel, so the handle only keeps its hints.
#pragma once

#include <string>

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): upstream's names and types
namespace KokkosBatched::inline kobalt_drop_in {

namespace BaseHeuristicAlgos {
enum BASE_HEURISTIC_ALGOS : int { SQUARE, TALL, WIDE, N };
}
namespace BaseTplAlgos {
enum BASE_TPL_ALGOS : int { ARMPL = BaseHeuristicAlgos::N, MKL, N };
}
namespace BaseKokkosBatchedAlgos {
enum BASE_KOKKOS_BATCHED_ALGOS : int { KK_SERIAL = BaseTplAlgos::N, N };
}
namespace GemmTplAlgos {
enum GEMM_TPL_ALGOS : int { CUBLAS = BaseKokkosBatchedAlgos::N, MAGMA, N };
}
namespace GemmKokkosBatchedAlgos {
enum GEMM_KOKKOS_BATCHED_ALGOS : int {
  KK_TEAM = GemmTplAlgos::N,
  KK_TEAMVECTOR,
  KK_SERIALSIMD,
  KK_TEAMSIMD,
  KK_SERIAL_RANK0,
  KK_SERIAL_SHMEM,
  KK_DBLBUF,
  N
};
}

class BatchedGemmHandle {
 public:
  int teamSz;
  int vecLen;
  bool enableDebug = false;

  // NOLINTNEXTLINE(google-explicit-constructor): as upstream's
  BatchedGemmHandle(int algo = BaseHeuristicAlgos::SQUARE, int team = 0, int vector = 0)
      : teamSz(team), vecLen(vector), algo_(algo) {}

  [[nodiscard]] int get_kernel_algo_type() const { return algo_; }
  [[nodiscard]] std::string get_kernel_algo_type_str() const {
    return "hint " + std::to_string(algo_);
  }

 private:
  int algo_;
};

}  // namespace KokkosBatched::inline kobalt_drop_in
// NOLINTEND(readability-identifier-naming, performance-enum-size)
