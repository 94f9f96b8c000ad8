// The names of all kernels. Each routine's `choose` says which of them it has, and when each runs.
#pragma once

#include "kobalt/core/bucket.hpp"

namespace kobalt::impl {

enum class Kernel : unsigned char {
  any,  ///< in place of a kernel, where none is forced

  // One thread, in a user's kernel or at the batch level.
  closed_form,  ///< cofactors or Newton's iteration, which decline what they cannot prove safe
  in_line,      ///< a few unrolled loops, which become part of the caller
  registers,    ///< A is in the registers of a thread, or at the batch level of a SIMD lane

  // A group of GPU lanes, with the matrix in its registers.
  tile,          ///< the lanes form a grid, and each holds a 2-D share of the matrix
  lane_rows,     ///< each lane holds a few rows of one right-hand side
  lane_jacobi,   ///< one-sided Jacobi, with a pair of columns a lane
  block_jacobi,  ///< the same on blocks of columns in memory, by all of a team's groups
  group_tiles,   ///< a product, in which each of those groups takes tiles of C

  // Any worker.
  general,       ///< the routine's algorithm, on operands where they lie
  thread_tiles,  ///< a product, in which each thread takes small tiles of C
  after_svd,     ///< the SVD with its own choice of kernel, and then the routine's `finish`
  after_eigh,    ///< the same after `eigh`
  around_eigh,   ///< `eigh` between the routine's `reduce` and its `finish`

  // The batch level on a CPU.
  pack,            ///< the algorithm, on a matrix in each SIMD lane
  narrow_pack,     ///< the same in one short register, with the same bits
  along_columns,   ///< the algorithm on one matrix, with SIMD along its columns
  along_rows,      ///< the same along its rows, in blocks whose updates are products
  shared_factors,  ///< packs of right-hand sides, against one factorisation that serves them all
  windows,         ///< a window slides along each band, and on a GPU through shared memory

  // The batch level on a GPU. To stage a problem is to copy it into shared memory.
  contiguous_tile,     ///< `tile`, compiled for rows without gaps
  tile_strips,         ///< `tile` on a strip of columns at a time, with the factors staged
  staged_rows,         ///< elimination on lanes that each hold a few rows
  staged_lanes,        ///< the algorithm, on a group of lanes
  staged_columns,      ///< Householder reflectors, on lanes that each hold whole columns
  column_strips,       ///< the same in a block's registers, a strip of columns at a time
  unstaged_lanes,      ///< the algorithm on a group of lanes, with only its workspace staged
  unstaged_block,      ///< the same on a block
  block,               ///< the algorithm on a block, staged if shared memory holds the problem
  global_block,        ///< the same, always in device memory
  panels,              ///< a block on a copy, in panels whose updates are products
  unstaged_panels,     ///< the same on operands where they lie
  streamed_triangle,   ///< substitution with a few sides, by warps that stage a tile at a time
  gram_schmidt,        ///< least squares without pivoting, which declines what is near deficient
  around_lane_jacobi,  ///< `around_eigh` in one launch, around `lane_jacobi`
  tridiagonal_qr,      ///< a launch each for LAPACK's hetrd, steqr and unmtr
  bidiagonal_qr,       ///< a launch each for gebrd, bdsqr and unmbr
  bisection,           ///< the same, with bisection and twisted factorisations tried first
  svd_after_qr,        ///< the SVD of a tall matrix's R
  svd_after_slabs,     ///< the same from the QRs of its slabs of rows
  interleaved,         ///< a thread a matrix, where the batch's own index runs fastest
  whole_bands,         ///< a block stages the whole bands of 32 matrices

  // The batch level's GEMM.
  gemm_tiny,       ///< small square matrices without gaps, unrolled
  gemm_rows,       ///< a row of C at a time, on a CPU with SIMD along it
  gemm_vector,     ///< a matrix times a vector, with SIMD or a GPU's lanes along the matrix
  gemm_dots,       ///< a few columns, by dot products with the rows of A
  gemm_spans,      ///< SIMD, or a GPU's threads, across an interleaved batch where it lies
  gemm_ragged,     ///< `gemm_rows` for all shapes of a ragged batch, in the order of memory
  gemm_direct,     ///< on a GPU, a thread for each entry of C
  gemm_tiled,      ///< tiles in shared memory, and tensor cores where the type has them
  gemm_widened,    ///< the same, with single precision summed in double
  gemm_odd_tiled,  ///< the same for rows of odd length without gaps, which move as one range
};

/// A kernel, and the size that it is compiled for.
struct Choice {
  Kernel kernel = Kernel::any;
  Bucket bucket{};
};

}  // namespace kobalt::impl
