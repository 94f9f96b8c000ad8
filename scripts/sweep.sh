#!/usr/bin/env bash
# Runs the benchmarks behind docs/performance.md, and prints their tables.
#
#   scripts/sweep.sh build/openmp|build/cuda OUT [FILE.npy...]
#
# The JSON goes to the folder OUT. The files are batches of your own, for one more SVD table.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: sweep.sh BUILD OUT [FILE.npy...]" >&2 && exit 2; }
build=$1 out=$2
mkdir -p "$out"
# One core each, and OpenBLAS free to pick its best kernels.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} OMP_PROC_BIND=false OPENBLAS_NUM_THREADS=1
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

if grep -q '^KOBALT_REQUIRE_BACKEND.*=CUDA' "$build/CMakeCache.txt"; then
  library='/cu' gemm_sizes=2:10,13,16,17,24,31,32,33,47,48,49,56,57,63,64,128
else
  library='lapacke|blas|xsmm' gemm_sizes=2,3,4,5,8,9,13,16,24,32,64
fi

status=0
# table NAME ROWS OPTION...: NAME starts with the routine, and ROWS is a pattern for its rows.
table() {
  "$build/perf_test/perf_${1%%_*}" --benchmark_filter="$2" --benchmark_format=json "${@:3}" >"$out/$1.json" ||
    status=1
  "$(dirname "$0")/report.py" "$out/$1.json"
}
batch="batch|kokkos_kernels_serial|$library"
in_kernel='team|serial|floor'
others=float32,complex64,complex128

table svd "kobalt|kokkos|$library" --sizes=2,3,4,5,8,9,16,17,24,32,16x3,30x10,64
table svd_values batch --sizes=3,4,8,16,32 --jobs=all
table svd_types "$batch" --sizes=4,8,16,32 --types=$others
table svd_left_and_graded batch --sizes=4,8,16,32 --layouts=all --inputs=random,graded
[ $# -eq 2 ] || table svd_files "$batch" --inputs="$(IFS=, && echo "${*:3}")"
table qr "$batch|floor" --sizes=2,3,4,5,7,8,9,12,13,16,17,32,64
table qr_jobs 'batch|lapacke' --sizes=4,8,16,32 --jobs=all
table qr_types "$batch" --sizes=4,8,16,32 --types=$others
table qr_in_kernel "$in_kernel" --sizes=3,4,8,16,32
table gemm "batch|$library|floor" --sizes=$gemm_sizes
table gemm_types "batch|$library" --sizes=4,8,16,32,48,63,64 --types=$others --jobs=all
table gemm_in_kernel "$in_kernel" --sizes=3,4,8,16,32
exit $status
