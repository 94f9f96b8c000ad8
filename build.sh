#!/usr/bin/env bash
# Gets what is missing, and drives the CMake presets. docs/building.md has the details.
set -euo pipefail
root=$(dirname "$(realpath "$0")")

usage() {
  cat <<'TEXT'
usage: ./build.sh demo [FILE.npy [--write PREFIX]]   build and run the demo
       ./build.sh test [NAME [CTEST OPTION...]]      build, and run the quick tests, or those of -L LABEL
       ./build.sh bench [NAME [FILE.npy...]]         build, run the standard benchmarks, print tables
       ./build.sh survey [NAME [SEED [OPTION...]]]   time random calls beside the peers, the worst first
       ./build.sh docs                               build the manual as a site, in build/site
       ./build.sh install PREFIX                     install, with Kokkos, for find_package(kobalt)
       ./build.sh package                            the same as a tarball, for a portable CPU
NAME is openmp (the default), avx2 or cuda; for test, also serial, clang, sanitize, aarch64 or hip.
Missing tools are installed with apt. With --no-install before the command, they are only listed.
Set Kokkos_ROOT, KokkosKernels_ROOT and Sacado_ROOT to use your own installations.
TEXT
}

# Debian's Kokkos and Kokkos Kernels, for whichever the user does not bring.
prefixes=()
get_dependencies() {
  local preset=$1
  case $preset in
    openmp | avx2) [ -n "${Kokkos_ROOT:-}" ] || prefixes+=("$root/build/deps/openmp") ;;
    serial | clang | sanitize) [ -n "${Kokkos_ROOT:-}" ] || prefixes+=("$root/build/deps/serial") ;;
    aarch64) ;;
    cuda | hip)
      [ -n "${Kokkos_ROOT:-}" ] || {
        echo "build.sh: ${preset^^} needs your own Kokkos built with ${preset^^}: set Kokkos_ROOT to it." >&2
        exit 1
      }
      ;;
    *) usage >&2 && exit 2 ;;
  esac
  [ -n "${KokkosKernels_ROOT:-}" ] || prefixes+=("$root/build/deps/kernels")
  local tools=()
  command -v "${CXX:-g++}" >/dev/null || tools+=(g++)
  [ "$preset" != clang ] || tools+=(clang-19)
  [ "$preset" != aarch64 ] || tools+=(g++-aarch64-linux-gnu qemu-user)
  command -v cmake >/dev/null || tools+=(cmake)
  command -v ninja >/dev/null || tools+=(ninja-build)
  "$root/scripts/apt-install.sh" "${tools[@]}" "${@:2}"
  for prefix in "${prefixes[@]}"; do
    "$root/scripts/debian-prefix.sh" "${prefix##*/}" "$prefix"
  done
  if [ "$preset" = aarch64 ]; then
    for what in openmp testing; do "$root/scripts/debian-prefix.sh" $what "$root/build/deps/aarch64-$what" arm64; done
  fi
}

# build PRESET TARGETS [CMAKE OPTION...]
build() {
  cmake -S "$root" --preset "$1" --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER="${CMAKE_CXX_COMPILER_LAUNCHER-$(command -v ccache)}" \
    -DKOBALT_BUNDLED_PREFIXES="$(IFS=";" && echo "${prefixes[*]}")" "${@:3}" >/dev/null
  # shellcheck disable=SC2086  # There may be several targets.
  NVCC_APPEND_FLAGS="-Xfatbin=-compress-all ${NVCC_APPEND_FLAGS:-}" cmake --build "$root/build/$1" --target $2 --parallel "$(nproc)"
}

if [ "${1:-}" = --no-install ]; then
  export KOBALT_NO_INSTALL=1
  shift
fi
case ${1:-} in
  demo)
    get_dependencies openmp >&2
    preset=$([ $# -eq 1 ] && echo demo || echo openmp)  # Only a file may need other types than double.
    build "$preset" kobalt_demo >&2
    exec "$root/build/$preset/example/kobalt_demo" "${@:2}"
    ;;
  test)
    preset=${2:-openmp}
    if [ "$preset" = hip ] && [ -z "${Kokkos_ROOT:-}" ]; then
      echo "Kokkos_ROOT names no Kokkos with HIP, so this only compiles the device code."
      exec "$root/scripts/compile-gpu.sh" hip all
    fi
    get_dependencies "$preset" git libgtest-dev libbenchmark-dev liblapacke-dev libopenblas-dev \
      libopenmpi-dev openmpi-bin
    [ -n "${Sacado_ROOT:-}" ] || "$root/scripts/debian-prefix.sh" sacado "$root/build/deps/sacado"
    build "$preset" "${KOBALT_TEST_TARGETS:-all}" -DKOBALT_BUILD_TESTS=ON -DKOBALT_BENCHMARK_SCALARS=double \
      -DKOBALT_BUILD_BENCHMARKS="$([[ $preset =~ ^(sanitize|aarch64)$ ]] && echo OFF || echo ON)"
    labels=(-L quick)
    [[ " ${*:3}" != *" -L"* ]] || labels=()
    exec ctest --test-dir "$root/build/$preset" --output-on-failure --no-tests=error "${labels[@]}" "${@:3}"
    ;;
  bench | survey)
    preset=${2:-openmp}
    [[ $preset =~ ^(openmp|avx2|cuda)$ ]] || { usage >&2 && exit 2; }
    peers=(libbenchmark-dev liblapacke-dev libopenblas-dev python3)
    [ "$preset" = cuda ] || [ "$(uname -m)" != x86_64 ] || peers+=(libxsmm-dev)
    [ "$preset" = cuda ] || peers+=(libeigen3-dev)
    get_dependencies "$preset" "${peers[@]}" >&2
    if [ "$1" = survey ]; then
      seed=${3:-$((RANDOM + 1))} build=$root/build/$preset linked=$root/build/$preset/perf_test/survey/perf_survey
      [[ $seed =~ ^[1-9][0-9]*$ ]] || { echo "build.sh: the seed '$seed' is not a positive whole number" >&2 && exit 2; }
      build "$preset" perf_survey -DKOBALT_BUILD_BENCHMARKS=ON -DKOBALT_BENCHMARK_SCALARS= >&2
      source "$root/scripts/peers.sh"
      printf '%s, seed %s\n\n' "$machine" "$seed"
      exec "$linked" --seed="$seed" "${@:4}"
    fi
    build "$preset" benchmarks -DKOBALT_BUILD_BENCHMARKS=ON -DKOBALT_BENCHMARK_SCALARS= >&2
    "$root/scripts/sweep.sh" "$root/build/$preset" "$root/build/$preset/bench" "${@:3}"
    echo "For the manual's tables and plots: scripts/report.py --docs build/$preset/bench" >&2
    ;;
  docs)
    "$root/scripts/apt-install.sh" doxygen python3-venv
    python3 -m venv "$root/build/venv"
    "$root/build/venv/bin/pip" -q install 'mkdocs<2' pygments
    "$root/build/venv/bin/mkdocs" build -f "$root/mkdocs.yml"
    echo "Open $root/build/site/index.html"
    ;;
  install)
    [ $# -eq 2 ] || { usage >&2 && exit 2; }
    get_dependencies openmp
    build openmp kobalt
    cmake --install "$root/build/openmp" --prefix "$2" >/dev/null
    echo "Installed. Configure your project with -DCMAKE_PREFIX_PATH=$(realpath "$2")"
    ;;
  package)
    [ $# -eq 1 ] || { usage >&2 && exit 2; }
    get_dependencies openmp
    portable=$([ "$(uname -m)" = aarch64 ] && echo armv8-a || echo x86-64-v3)
    build package package -DKOBALT_CPU_ARCH="${KOBALT_CPU_ARCH:-$portable}"
    ;;
  -h | --help | help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
