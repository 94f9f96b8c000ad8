#!/usr/bin/env bash
# Runs the standard benchmarks behind docs/performance.md, and prints their tables.
#
#   scripts/sweep.sh build/NAME OUT [FILE.npy...]
#
# The JSON goes to the folder OUT. The files are batches of your own, for more rows of the SVD.
# On a noisy machine, KOBALT_BENCH_PASSES repeats the sweep, and each row keeps its least time.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: sweep.sh BUILD OUT [FILE.npy...]" >&2 && exit 2; }
build=$1 out=$2 passes=${KOBALT_BENCH_PASSES:-1}
[[ $passes =~ ^[1-9]$ ]] || { echo "sweep.sh: KOBALT_BENCH_PASSES must be 1 to 9" >&2 && exit 2; }
for file in "${@:3}"; do [ -r "$file" ] || { echo "sweep.sh: $file cannot be read" >&2 && exit 1; }; done
mkdir -p "$out"
rm -f "$out"/[0-9][0-9]*_*.json
linked=$build/perf_test/perf_gemm
source "$(dirname "$0")/peers.sh"
library='lapacke|blas|xsmm' band_layouts=right
! $on_gpu || library='/cu' band_layouts=right,left

status=0 step=0 threads=
begin() {
  printf -v file '%s/%03d_%s.json' "$out" $((++step)) "$1"
  printf '[%3d s] %s\n' "$SECONDS" "$1" >&2
}
# table NAME ROWS OPTION...: NAME starts with the program, and ROWS is a pattern for its rows.
table() {
  begin "$1"
  "$build/perf_test/perf_${1%%_*}" --benchmark_filter="$2" --benchmark_format=json \
    --benchmark_context="machine=$machine${threads:+,threads=$threads}" "${@:3}" >"$file" || status=1
}
# The same two batches on 1, 2, 4, ... of the machine's threads.
scaling() {
  local threads most
  most=$(OMP_NUM_THREADS='' nproc)
  for ((threads = 1; threads <= most; threads *= 2)); do
    local -x OMP_NUM_THREADS=$threads OMP_PROC_BIND=spread OMP_PLACES=threads
    table svd_threads batch --sizes=8 --counts=262144
    table svd_threads batch --sizes=32 --counts=16384
  done
}
batch="batch|kokkos_kernels_serial|$library"
in_kernel='team|kobalt_serial'
others=float32,complex64,complex128
# With the main tables' sizes, both sides of each change of kernel from 4 to 128.
edges=6,7,10:15,18:23,25:31,33,34,40,41,47,49,63,65,80,81,96,97,112,113,127

for _ in $(seq "$passes"); do
  table svd "$batch" --sizes=2,3,4,5,8,9,16,17,24,32,48,64,128,256,16x3,30x10,2000x16
  table svd_edges batch --sizes=$edges
  table svd_in_kernel "$in_kernel" --sizes=3,4,8,16,32
  table svd_values batch --sizes=3,4,8,16,32,64 --jobs=values
  table svd_types "$batch" --sizes=4,16,32,64 --types=$others
  table svd_left batch --sizes=4,16,32 --layouts=left
  table svd_graded batch --sizes=8,9,16,17,32,33,64,65 --inputs=graded
  [ $# -eq 2 ] || table svd_files "$batch" --inputs="$(IFS=, && echo "${*:3}")"
  table qr "$batch|floor" --sizes=2,3,4,5,8,9,16,17,24,32,48,64,128,256,2000x16
  table qr_edges batch --sizes=$edges
  table qr_in_kernel "$in_kernel" --sizes=3,4,8,16,32
  table qr_jobs "batch|$library" --sizes=4,16,32,64,2000x16 --jobs=with_q,with_apply,pivoted
  table qr_types "$batch" --sizes=4,16,32,64 --types=$others
  table gemm "$batch|floor" --sizes=2,3,4,5,8,9,13,16,17,24,32,33,48,57,63,64,128
  table gemm_in_kernel "$in_kernel" --sizes=3,4,8,16,32
  table gemm_types "batch|$library" --sizes=8,32,63,64 --types=$others --jobs=all
  table solvers_direct "batch|$library|floor" --sizes=2,3,4,6:13,16,17,24,25,32,64 --jobs=lu,solve,cholesky
  table solvers_eigh "batch|$library" --sizes=2,3,4,6,8,16,32,64,128 --jobs=eigh
  table solvers_lstsq "batch|$library" --sizes=4,16,30x10,60x20 --jobs=lstsq
  table solvers_others "batch|$library" --sizes=3,4,8,16,32 \
    --jobs=lu_solve,inverse,determinant,slogdet,rcond,cholesky_solve,trsm,pinv,polar,eigh_values
  table solvers_graded "batch|floor" --sizes=2,3,4,5,8,9,16,17,24,32 --jobs=svd_graded
  [ "$library" = /cu ] || table peers . --sizes=3,4,8,16,32,64 --jobs=all
  table inside . --sizes=6,8,16,32,64 --jobs=all
  table solvers_where . --sizes=3,8,32 --jobs=masked_solve
  for program in "$build"/perf_test/perf_hand*; do
    hand=${program##*/perf_}
    table "${hand}_tiny" . --sizes=2:4 --jobs=inverse,determinant,gemm,polar,solve,lu,cholesky,lu_solve,trsm
    table "${hand}_vectors" . --sizes=10,20,50 --jobs=lu_solve,trsm
    table "${hand}_loops" . --sizes=6,16,48 --jobs=gemm,solve,lu,cholesky
    table "${hand}_lstsq" . --sizes=300x20 --jobs=lstsq
  done
  table banded_tridiagonal . --sizes=32x1,128x1,512x1 --layouts=$band_layouts
  table banded_bands . --sizes=64x2,1024x2,256x4,64x8,1024x8 --layouts=${band_layouts##*,} \
    --jobs=lu,lu_solve,lu_solve_shared,cholesky,cholesky_solve,cholesky_solve_shared
  table functions . --sizes=3,8,16,32,64 --jobs=all
  table jobs . --sizes=3,6,40 --types=all --jobs=all
  [ "$library" = /cu ] || table interleaved . --sizes=3,4,6,8,12,16,32 --types=all --jobs=all
  table functors . --sizes=4,10,32 --jobs=all
  table ragged . --sizes=32 --jobs=all
  table numerics . --sizes=16 --types=all --jobs=all
  if [ "$library" != /cu ]; then
    table svd_large 'batch|gesdd' --sizes=1024 --counts=1
    table solvers_large . --sizes=1024 --counts=1 --jobs=polar,inverse
    scaling
  fi
done

# The least of two times to compile a file, in milliseconds.
compile_time() {
  for _ in 1 2; do
    find "$build/perf_test" -path "*/compile_$1.dir/*.o" -delete
    start=$(date +%s%3N)
    CCACHE_DISABLE=1 cmake --build "$build" --target "compile_$1" >/dev/null
    echo $(($(date +%s%3N) - start))
  done | sort -n | sed -n 1p
}
begin compile
row() { printf '{"name": "compile/%s/float64/1x1/random/right/full/%s", "ns": %s}' "$1" "$2" "$(compile_time "$3")"; }
rows="$(row svd kobalt_batch svd), $(row svd floor kokkos)"
for job in team_svd team_solve; do rows+=", $(row $job kobalt $job), $(row $job floor kokkos)"; done
[ "$library" = /cu ] || rows+=", $(row tiny kobalt_subview tiny), $(row tiny by_hand_subview hand)"
[ "$library" = /cu ] || rows+=", $(row chain kobalt_packs packs), $(row chain kobalt_thread plain)"
echo "{\"context\": {}, \"benchmarks\": [$rows]}" >"$file"

"$(dirname "$0")/report.py" "$out"
exit $status
