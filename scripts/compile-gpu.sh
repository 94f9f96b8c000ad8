#!/usr/bin/env bash
# Compiles the device code for sm_90 or gfx90a, where there is no Kokkos with that back end. Debian's
# Kokkos headers hold both, and five generated ones choose; nothing can be linked.
#
#   scripts/compile-gpu.sh cuda|hip double|all
#
# double: the library in double without its CPU kernels. For HIP, also two tests of the in-kernel levels;
# for CUDA, also the tests and examples that have device code, in double and not optimised.
# all: the library, the tests and the examples, in every scalar type, but for Sacado's.
set -euo pipefail
cd "$(dirname "$0")/.."
fail() { echo "compile-gpu: $*" >&2; exit 1; }
[[ "$*" =~ ^(cuda|hip)\ (double|all)$ ]] || fail "usage: compile-gpu.sh cuda|hip double|all"
for prefix in openmp kernels; do scripts/debian-prefix.sh $prefix build/deps/$prefix; done
out=build/compile-$1
rm -rf "$out" && mkdir -p "$out"

# headers BACKEND 'SETUP HEADER' MACRO...: a copy of the headers, with Serial and that back end.
headers() {
  local backend=$1 setup=$2 to=$out/$1
  cp -r build/deps/openmp/include/kokkos "$to"
  sed -i 's/^#define KOKKOS_ENABLE_OPENMP$/#define KOKKOS_ENABLE_SERIAL/' "$to/KokkosCore_config.h"
  printf '#define %s\n' "KOKKOS_ENABLE_$backend" "${@:3}" >>"$to/KokkosCore_config.h"
  printf '#include <fwd/Kokkos_Fwd_%s.hpp>\n' SERIAL "$backend" >"$to/KokkosCore_Config_FwdBackend.hpp"
  printf '#include <decl/Kokkos_Declare_%s.hpp>\n' SERIAL "$backend" >"$to/KokkosCore_Config_DeclareBackend.hpp"
  echo "#include <setup/$setup>" >"$to/KokkosCore_Config_SetupBackend.hpp"
  echo "#define DESUL_ATOMICS_ENABLE_$backend" >"$to/desul/atomics/Config.hpp"
}

if [ "$1" = cuda ]; then
  PATH=$PATH:/usr/local/cuda/bin
  command -v nvcc >/dev/null || fail "nvcc is not on the PATH"
  headers CUDA Kokkos_Setup_Cuda.hpp KOKKOS_ENABLE_CUDA_LAMBDA KOKKOS_ENABLE_CUDA_CONSTEXPR \
    KOKKOS_ARCH_HOPPER KOKKOS_ARCH_HOPPER90 'KOKKOS_IMPL_ARCH_NVIDIA_GPU 90'
  compile="nvcc -x cu -arch=sm_90 --extended-lambda --expt-relaxed-constexpr --Werror all-warnings
    -Xcompiler -Wall,-Wextra,-Werror -isystem $out/CUDA"
else
  scripts/apt-install.sh clang-19
  scripts/debian-prefix.sh hip build/deps/hip
  headers HIP Kokkos_Setup_HIP.hpp KOKKOS_ARCH_AMD_GFX90A 'KOKKOS_ARCH_AMD_GPU "gfx90a"'
  version=$(sed -nE 's/^#define HIP_VERSION_(MAJOR|MINOR) //p' build/deps/hip/include/hip/hip_version.h | paste -sd.)
  compile="clang++-19 -x hip --offload-arch=gfx90a -nogpulib --cuda-device-only -S -Wall -Wextra -Werror
    --hip-version=$version.0 --rocm-path=build/deps/hip -isystem build/deps/hip/include -isystem $out/HIP"
fi
compile+=" -std=c++20 -O2 -I. -Ibatched -Iunit_test -isystem build/deps/kernels/include/kokkos-kernels
  -DKOBALT_HAS_FUNCTORS=1 -DKOBALT_SCALAR_MASK=15 -DKOBALT_OUTLINE -DBATCHED=kobalt -DKOBALT_CPU_ARCH="

scalars=(double)
[ "$2" = double ] || scalars+=(float 'Kokkos::complex<float>' 'Kokkos::complex<double>')
scripts/apt-install.sh libgtest-dev liblapacke-dev libopenblas-dev libopenmpi-dev
compile+=" -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile | sed 's/-I/-isystem /g')"
mapfile -t library < <(find batched/src -name '*.cpp' ! -name '*_generic.cpp' | sort)
mapfile -t tests < <(find unit_test example support -name '*.cpp' |
  grep -vE 'misuse|sacado_|stress_|gpu_model|generic_test|rotation_queue|barriers_' | sort)
if [ "$2" = double ]; then
  mapfile -t library < <(printf '%s\n' "${library[@]}" | grep -vE '_host.cpp|declined.cpp')
  mapfile -t tests < <(grep -lE 'KOKKOS_|KOBALT_(SCALAR|BUILD)\b|(launch|run_as|simd_test)[.]hpp' "${tests[@]}")
  [ "$1" = cuda ] || tests=(unit_test/solvers/run.cpp unit_test/harness/variant.cpp)
fi
sources=("${library[@]}" "${tests[@]}")
# Every routine, as CMake's generated sources have them.
for header in batched/kobalt/routine/*.hpp; do
  name=$(basename "$header" .hpp)
  [ "$name" != gemm ] || continue
  echo "#include \"kobalt/routine/$name.hpp\""
  echo "KOBALT_INSTANTIATE_JOB(kobalt::impl::gpu::Space, kobalt::impl::$(sed -E 's/(^|_)(.)/\U\2/g' <<<"$name")<KOBALT_SCALAR>)"
done | cat <(echo '#include "src/routines_gpu.hpp"') - >"$out/routines.cpp"
sources=("$out/routines.cpp" "${sources[@]}")
printf '#include "kobalt_scalar.hpp"\n#define KOBALT_BUILD Build<Level::lanes, %s, 0>\n' \
  "$([ "$1" = hip ] && echo 64 || echo 32)" >"$out/kobalt_variant.hpp"
compile+=" -I$out"
cmake -DKOBALT_DROP_IN_FOLDER="$out/drop_in" -P cmake/DropInHeaders.cmake

for i in "${!scalars[@]}"; do
  mkdir "$out/$i" && echo "#define KOBALT_SCALAR ${scalars[i]}" >"$out/$i/kobalt_scalar.hpp"
  for source in "${sources[@]}"; do
    [ "$i" -eq 0 ] || grep -q KOBALT_SCALAR "$source" || continue
    [[ $source == *fast_math* && $1 == hip ]] && own=-ffast-math || own=
    [[ ! $source =~ functors/|unedited ]] || own=-I$out/drop_in
    if [ "$1" = cuda ]; then
      [[ $2 == double && $source =~ ^(unit_test|example|support)/ ]] && own+=" -ptx -Ofc max" || own+=" -c"
    fi
    echo "$compile $own -I$out/$i $source -o $out/$i/${source//\//_}.out" | xargs
  done
done | xargs -P "$(nproc)" -L 1 env
echo "Compiled $(find "$out" -name '*.out' | wc -l) files for $1. Nothing was linked or run."
