#!/usr/bin/env bash
# Gets what is missing, and drives the CMake presets. docs/building.md has the details.
set -euo pipefail
root=$(dirname "$(realpath "$0")")

usage() {
  cat <<'TEXT'
usage: ./build.sh demo [FILE.npy [--write PREFIX]]   build into build/openmp and run the demo
       ./build.sh test [openmp|serial|cuda]          build, and run the quick tests
       ./build.sh test openmp -L stress              the tests past 2^31 entries; they need 18 GB
       ./build.sh install PREFIX                     install, with Kokkos, for find_package(kobalt)
Set Kokkos_ROOT and KokkosKernels_ROOT to use your own installations.
TEXT
}

# Debian's Kokkos and Kokkos Kernels, for whichever the user does not bring.
prefixes=()
get_dependencies() {
  local preset=$1
  case $preset in
    openmp | serial) [ -n "${Kokkos_ROOT:-}" ] || prefixes+=("$preset") ;;
    cuda)
      [ -n "${Kokkos_ROOT:-}" ] || {
        echo "build.sh: CUDA needs your own Kokkos built with CUDA: set Kokkos_ROOT to it." >&2
        exit 1
      }
      ;;
    *) usage >&2 && exit 2 ;;
  esac
  [ -n "${KokkosKernels_ROOT:-}" ] || prefixes+=(kernels)
  local tools=()
  command -v "${CXX:-g++}" >/dev/null || tools+=(g++)
  command -v cmake >/dev/null || tools+=(cmake)
  command -v ninja >/dev/null || tools+=(ninja-build)
  "$root/scripts/apt-install.sh" "${tools[@]}" "${@:2}"
  for prefix in "${prefixes[@]}"; do
    "$root/scripts/debian-prefix.sh" "$prefix" "$root/build/deps/$prefix"
  done
}

# build PRESET TARGET [CMAKE OPTION...]
build() {
  cmake -S "$root" --preset "$1" --log-level=WARNING "${@:3}" >/dev/null
  cmake --build "$root/build/$1" --target "$2" --parallel "$(nproc)"
}

case ${1:-} in
  demo)
    get_dependencies openmp >&2
    build openmp kobalt_demo >&2
    exec "$root/build/openmp/example/kobalt_demo" "${@:2}"
    ;;
  test)
    preset=${2:-openmp}
    get_dependencies "$preset" libgtest-dev libbenchmark-dev liblapacke-dev libopenblas-dev
    build "$preset" all -DKOBALT_BUILD_TESTS=ON -DKOBALT_BUILD_BENCHMARKS=ON
    labels=(-L quick)
    [[ " ${*:3}" != *" -L"* ]] || labels=()
    exec ctest --test-dir "$root/build/$preset" --output-on-failure --no-tests=error "${labels[@]}" "${@:3}"
    ;;
  install)
    [ $# -eq 2 ] || { usage >&2 && exit 2; }
    get_dependencies openmp
    build openmp kobalt
    cmake --install "$root/build/openmp" --prefix "$2" >/dev/null
    for prefix in "${prefixes[@]}"; do cp -a "$root/build/deps/$prefix/." "$2"; done
    echo "Installed. Configure your project with -DCMAKE_PREFIX_PATH=$(realpath "$2")"
    ;;
  -h | --help | help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
