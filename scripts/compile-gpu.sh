#!/usr/bin/env bash
# Compiles the device code for sm_90 or gfx90a, where there is no Kokkos with that back end. Debian's
# Kokkos headers hold both, and five generated ones choose. CMake configures the project against
# those, and device_commands.py runs its commands through the GPU's compiler; nothing can be linked.
#
#   scripts/compile-gpu.sh cuda|hip double|all
set -euo pipefail
cd "$(dirname "$0")/.."
fail() { echo "compile-gpu: $*" >&2; exit 1; }
[[ "$*" =~ ^(cuda|hip)\ (double|all)$ ]] || fail "usage: compile-gpu.sh cuda|hip double|all"
for prefix in openmp kernels; do scripts/debian-prefix.sh $prefix build/deps/$prefix; done
scripts/apt-install.sh g++ cmake ninja-build python3 git libgtest-dev liblapacke-dev libopenblas-dev libopenmpi-dev
out=$PWD/build/compile-$1
rm -rf "$out" && mkdir -p "$out/kokkos/include" "$out/kokkos/lib"

# kokkos BACKEND ARCH 'SETUP HEADER' MACRO...: a copy of the package, with Serial and that back end.
kokkos() {
  local backend=$1 to=$out/kokkos/include/kokkos
  cp -r build/deps/openmp/include/kokkos "$to"
  sed -i 's/^#define KOKKOS_ENABLE_OPENMP$/#define KOKKOS_ENABLE_SERIAL/' "$to/KokkosCore_config.h"
  printf '#define %s\n' "KOKKOS_ENABLE_$backend" "KOKKOS_ARCH_$2" "${@:4}" >>"$to/KokkosCore_config.h"
  printf '#include <fwd/Kokkos_Fwd_%s.hpp>\n' SERIAL "$backend" >"$to/KokkosCore_Config_FwdBackend.hpp"
  printf '#include <decl/Kokkos_Declare_%s.hpp>\n' SERIAL "$backend" >"$to/KokkosCore_Config_DeclareBackend.hpp"
  echo "#include <setup/$3>" >"$to/KokkosCore_Config_SetupBackend.hpp"
  echo "#define DESUL_ATOMICS_ENABLE_$backend" >"$to/desul/atomics/Config.hpp"
  cp -r build/deps/openmp/lib/cmake "$out/kokkos/lib"
  sed -i -e "/^set(/s/OPENMP/$backend/" -e "/^set(Kokkos_DEVICES/a set(Kokkos_ARCH $2)" \
    "$out/kokkos/lib/cmake/Kokkos/KokkosConfig.cmake"
}

if [ "$1" = cuda ]; then
  PATH=$PATH:/usr/local/cuda/bin
  command -v nvcc >/dev/null || fail "nvcc is not on the PATH"
  kokkos CUDA HOPPER90 Kokkos_Setup_Cuda.hpp KOKKOS_ENABLE_CUDA_LAMBDA KOKKOS_ARCH_HOPPER \
    'KOKKOS_IMPL_ARCH_NVIDIA_GPU 90'
  host=g++
  compiler=(nvcc -x cu -arch=sm_90 --extended-lambda)
else
  scripts/apt-install.sh clang-19
  scripts/debian-prefix.sh hip build/deps/hip
  kokkos HIP AMD_GFX90A Kokkos_Setup_HIP.hpp 'KOKKOS_ARCH_AMD_GPU "gfx90a"'
  version=$(sed -nE 's/^#define HIP_VERSION_(MAJOR|MINOR) //p' build/deps/hip/include/hip/hip_version.h | paste -sd.)
  host=clang++-19
  compiler=(clang++-19 -x hip --offload-arch=gfx90a -nogpulib --cuda-device-only "--hip-version=$version.0"
    --rocm-path=build/deps/hip -isystem build/deps/hip/include)
fi
cmake --preset "$1" -B "$out" --log-level=WARNING -DCMAKE_CXX_COMPILER=$host -DKOBALT_CPU_ARCH= \
  -DKokkos_DIR="$out/kokkos/lib/cmake/Kokkos" -DKOBALT_BUILD_TESTS=ON -DCMAKE_DISABLE_FIND_PACKAGE_Sacado=ON >/dev/null
scripts/device_commands.py "$out" "$2" "${compiler[@]}"
