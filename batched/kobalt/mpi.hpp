// A `Summary` across the ranks of an MPI communicator. Link `kobalt::mpi`. The reference is
// docs/mpi.md. Both calls are collective, and return the same on every rank.
#pragma once

#include <mpi.h>

#include <array>
#include <limits>
#include <stdexcept>
#include <string>

#include "kobalt/summary.hpp"

namespace kobalt {
namespace impl {

/// Only a communicator whose handler is MPI_ERRORS_RETURN ever yields an error.
inline void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(std::string("kobalt::all_reduce: ") + text.data());
}

}  // namespace impl

/// `first_index` is the global index of this rank's first matrix. If any rank's is negative, every
/// rank throws std::invalid_argument.
inline Summary all_reduce(const Summary& local, MPI_Comm comm, std::int64_t first_index) {
  constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();
  std::array least{first_index, local.failed > 0 ? first_index + local.first_failed : nowhere};
  std::array n{local.total,
               local.failed,
               local.success,
               local.not_converged,
               local.non_finite,
               local.singular,
               local.not_positive_definite,
               local.invalid_argument};
  impl::check_mpi(
      MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, comm));
  if (least[0] < 0) {
    throw std::invalid_argument("kobalt::all_reduce: a rank's first_index is " +
                                std::to_string(least[0]) + ", but must not be negative");
  }
  impl::check_mpi(MPI_Allreduce(MPI_IN_PLACE, n.data(), n.size(), MPI_INT64_T, MPI_SUM, comm));
  return {n[0], n[1], n[1] > 0 ? least[1] : -1, n[2], n[3], n[4], n[5], n[6], n[7]};
}

/// For ranks that hold consecutive shares of the batch, in the order of their ranks.
inline Summary all_reduce(const Summary& local, MPI_Comm comm) {
  std::int64_t end = 0;
  impl::check_mpi(MPI_Scan(&local.total, &end, 1, MPI_INT64_T, MPI_SUM, comm));
  return all_reduce(local, comm, end - local.total);
}

}  // namespace kobalt
