# shellcheck shell=bash
# Sourced by the scripts that time the build in $build. It sets `machine`, `on_gpu`, and the
# environment for one core and for the peers.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} OMP_PROC_BIND=false OPENBLAS_NUM_THREADS=1
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE LIBXSMM_TARGET KOBALT_CHECK_NUMERICS

# Of the program in $linked.
openblas_kernels() { OPENBLAS_VERBOSE=2 "$linked" --help 2>&1 >/dev/null | sed -n 's/^Core: //p'; }

# The peers get the build's instruction set. On a CPU that it does not know, OpenBLAS would pick a
# narrower one.
match_peers() {
  case $1 in
    AVX-512) [[ $(openblas_kernels) =~ SkylakeX|Cooperlake|Sapphire ]] || export OPENBLAS_CORETYPE=SkylakeX ;;
    AVX2)
      [[ $(openblas_kernels) =~ Haswell|Zen ]] || export OPENBLAS_CORETYPE=Haswell
      export LIBXSMM_TARGET=hsw
      ;;
  esac
  echo "OpenBLAS' kernels: $(openblas_kernels)" >&2
}

if grep -q '^KOBALT_REQUIRE_BACKEND.*=CUDA' "$build/CMakeCache.txt"; then
  on_gpu=true machine=$(nvidia-smi --id=0 --query-gpu=name --format=csv,noheader)
else
  simd=$(lscpu | grep -ow -e avx2 -e avx512vl | sed 's/avx2/AVX2/; s/avx512vl/AVX-512/' | tail -1 || true)
  ! grep -q '^KOBALT_CPU_ARCH.*=x86-64-v3$' "$build/CMakeCache.txt" || simd=AVX2
  match_peers "$simd"
  on_gpu=false machine="$(lscpu | sed -n 's/^Model name: *//p' | tr -d ,)${simd:+ with $simd} ($OMP_NUM_THREADS thread)"
fi
