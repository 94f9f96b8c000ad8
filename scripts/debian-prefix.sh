#!/usr/bin/env bash
# Lays out an ordinary, relocatable CMake prefix from binary packages of Debian unstable.
# Nothing is installed on the system, and root is not needed.
#
#   scripts/debian-prefix.sh openmp|serial|kernels|sacado|hip PREFIX
#
# openmp: Kokkos 5 with OpenMP.       serial: Kokkos 4.5, Serial only.
# kernels: Kokkos Kernels' headers.   hip: HIP's headers, for compiling without linking.
# sacado: Sacado's headers.
# KOBALT_DEBIAN_MIRROR overrides the mirror, which is otherwise the one that apt uses here.
set -euo pipefail

fail() { echo "debian-prefix: $*" >&2; exit 1; }

[ $# -eq 2 ] || fail "usage: debian-prefix.sh openmp|serial|kernels|sacado|hip PREFIX"
what=$1
prefix=$(realpath -m "$2")
templates=$(realpath "$(dirname "$0")/../cmake/debian")
[ ! -e "$prefix" ] || exit 0
command -v apt-get >/dev/null ||
  fail "this is not a Debian system: set Kokkos_ROOT and KokkosKernels_ROOT to your own installations"

# shellcheck disable=SC2016  # $(REPO_URI) is apt's own field syntax
mirror=${KOBALT_DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
  'Identifier: Packages' | awk '/debian(\.list)?\/?$/ && !found++')}
[ -n "$mirror" ] || fail "apt's sources name no Debian mirror: set KOBALT_DEBIAN_MIRROR to one"

# The prefix appears by one rename at the end, so an interrupted run leaves no half of one.
mkdir -p "$(dirname "$prefix")"
scratch=$(mktemp -d "$prefix.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p lists/partial cache root new/include new/lib
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" >sources.list
private=(-o "Dir::Etc::SourceList=$scratch/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State::Lists=$scratch/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$scratch/cache"
  -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3)
echo "Getting '$what' from Debian unstable into $prefix"
apt-get "${private[@]}" -qq --error-on=any update

unpack() {
  apt-get "${private[@]}" -qq download "$@"
  for package in "$@"; do dpkg -x "$package"_*.deb root; done
}

keep_licence() { install -D -m 644 "root/usr/share/doc/$1/copyright" "new/share/doc/$1/copyright"; }

# Prints the dotted version that a generated config header states.
header_version() {
  sed -nE 's/^#define KOKKOS(KERNELS)?_VERSION_(MAJOR|MINOR|PATCH) //p' "$1" | paste -sd.
}

write_config() {
  local name=$1 version=$2 folder=new/lib/cmake/$1
  dpkg --compare-versions "$version" ge 4.5 || fail "Debian has $name '$version'; Kobalt needs 4.5 or later"
  mkdir -p "$folder"
  sed -e "s/@VERSION@/$version/" -e "s/@DEVICE@/${what^^}/" \
    "$templates/${name}Config.cmake.in" >"$folder/${name}Config.cmake"
  sed "s/@VERSION@/$version/" "$templates/ConfigVersion.cmake.in" >"$folder/${name}ConfigVersion.cmake"
}

# Unstable's libraries may need a newer C and C++ runtime than this system has. Then that
# runtime goes into the prefix too, and KokkosConfig.cmake makes programs load it.
add_runtime_if_needed() {
  local report
  report=$(LC_ALL=C ldd new/lib/libkokkoscore.so 2>&1)
  [[ $report == *"not found"* ]] || return 0
  local packages=(libc6 libstdc++6 libgomp1 libgcc-s1)
  unpack "${packages[@]}"
  keep_licence libc6
  mkdir new/lib/kokkos-runtime
  find root/usr/lib/*-linux-gnu* -maxdepth 1 -name '*.so*' ! -name 'libkokkos*' \
    -exec cp -a -t new/lib/kokkos-runtime {} +
}

kokkos() {
  local headers=$1 library
  unpack "$headers"
  library=$(dpkg -f "$headers"_*.deb Depends | grep -oE 'lib[a-z-]*kokkos[^ ,]*' | sed -n 1p)
  unpack "$library"
  keep_licence "$library"
  mv root/usr/include/kokkos new/include/
  cp -a root/usr/lib/*/libkokkos{core,containers}.so* new/lib/
  grep -q "^#define KOKKOS_ENABLE_${what^^}\$" new/include/kokkos/KokkosCore_config.h ||
    fail "Debian's $headers no longer has the $what back end"
  write_config Kokkos "$(header_version new/include/kokkos/KokkosCore_config.h)"
  add_runtime_if_needed
}

case $what in
  openmp) kokkos libkokkos-dev ;;
  serial) kokkos libtrilinos-kokkos-dev ;;
  kernels)
    unpack libtrilinos-kokkos-kernels-dev
    keep_licence libtrilinos-kokkos-kernels-dev
    mv root/usr/include/trilinos new/include/kokkos-kernels
    write_config KokkosKernels "$(header_version new/include/kokkos-kernels/KokkosKernels_config.h)"
    ;;
  sacado)
    unpack libtrilinos-sacado-dev
    keep_licence libtrilinos-sacado-dev
    mv root/usr/include/trilinos new/include/sacado
    # Its forward types need neither Teuchos nor MPI, nor a library.
    sed -i -E '/^#define HAVE_(SACADO_TEUCHOS|MPI)/d' new/include/sacado/Sacado_config.h
    write_config Sacado "$(dpkg -f libtrilinos-sacado-dev_*.deb Version | cut -d- -f1)"
    ;;
  hip)
    unpack libamdhip64-dev
    mv root/usr/include/hip new/include/
    ;;
  *) fail "unknown prefix '$what': choose openmp, serial, kernels, sacado or hip" ;;
esac
mv new "$prefix"
