#!/usr/bin/env bash
# Lays out an ordinary, relocatable CMake prefix from binary packages of Debian unstable.
# Nothing is installed on the system, and root is not needed.
#
#   scripts/debian-prefix.sh openmp|serial|kernels|sacado|hip|testing PREFIX [ARCHITECTURE]
#
# openmp: Kokkos 5 with OpenMP.       serial: Kokkos 4.5, Serial only.
# kernels: Kokkos Kernels' headers.   hip: HIP's headers, for compiling without linking.
# sacado: Sacado's headers.           testing: GoogleTest and LAPACKE of this system's own release.
# ARCHITECTURE is Debian's name for another one than this machine's, such as arm64.
# KOBALT_DEBIAN_MIRROR and KOBALT_DEBIAN_KEYRING override the mirror and keys that apt has here.
set -euo pipefail

fail() { echo "debian-prefix: $*" >&2; exit 1; }

[[ $# =~ ^[23]$ && $1 =~ ^(openmp|serial|kernels|sacado|hip|testing)$ ]] ||
  fail "usage: debian-prefix.sh openmp|serial|kernels|sacado|hip|testing PREFIX [ARCHITECTURE]"
what=$1
prefix=$(realpath -m "$2")
templates=$(realpath "$(dirname "$0")/../cmake/debian")
[ ! -e "$prefix" ] || exit 0
command -v apt-get >/dev/null ||
  fail "this is not a Debian system: set Kokkos_ROOT and KokkosKernels_ROOT to your own installations"

architecture=${3:-$(dpkg --print-architecture)}
# shellcheck source=scripts/private-apt.sh
source "$(dirname "$0")/private-apt.sh"

# The prefix appears by one rename at the end, so an interrupted run leaves no half of one.
mkdir -p "$(dirname "$prefix")"
scratch=$(mktemp -d "$prefix.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p new/include new/lib
suite=unstable
[ "$what" != testing ] || suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
echo "Getting '$what' from Debian $suite into $prefix"
start_apt "$suite" "$architecture"

# keep_licence PACKAGE...: each one's terms and source, and the texts that those terms refer to.
keep_licence() {
  local package folder
  unpack base-files
  mkdir -p new/share/doc
  cp -a root/usr/share/common-licenses new/share/
  for package in "$@"; do
    folder=root/usr/share/doc/$package
    [ ! -L "$folder" ] || unpack "$(basename "$(readlink "$folder")")"  # GCC's libraries share one.
    install -D -m 644 "$folder/copyright" "new/share/doc/$package/copyright"
    # shellcheck disable=SC2016  # dpkg's own field syntax
    dpkg-deb -W --showformat 'From the Debian package ${Package} ${Version}.\nIts source is the Debian source package ${source:Package} ${source:Version}.\nThe licences that `copyright` names are in ../../common-licenses.\n' \
      "$package"_*.deb >"new/share/doc/$package/ORIGIN"
  done
}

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
  [ "$architecture" != "$(dpkg --print-architecture)" ] ||
    [[ $(LC_ALL=C ldd new/lib/libkokkoscore.so 2>&1) == *"not found"* ]] || return 0
  local packages=(libc6 libstdc++6 libgomp1 libgcc-s1)
  unpack "${packages[@]}"
  keep_licence "${packages[@]}"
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
    # These headers use names that Kokkos 5 dropped. Their successors are in Kokkos 4.5 too.
    edits='s/\bstride_([0-7])\(\)/stride(\1)/g; s/::HostMirror\b/::host_mirror_type/g'
    find new/include/kokkos-kernels -name 'KokkosB*.hpp' -exec sed -i -E "$edits" {} +
    echo "Changed for Kokkos 5, in KokkosBatched*.hpp and KokkosBlas*.hpp: $edits" \
      >>new/share/doc/libtrilinos-kokkos-kernels-dev/ORIGIN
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
  testing)
    unpack libgtest-dev liblapacke-dev liblapacke libtmglib3 liblapack-dev liblapack3 libblas-dev libblas3 libgfortran5
    cp -a root/usr/{include,lib} new/
    # Each is where only the system's alternatives would find it.
    for folder in new/lib/*-linux-gnu*; do mv "$folder"/{blas,lapack}/*.so* "$folder"; done
    ;;
esac
mv new "$prefix"
