#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing. Other systems are left to CMake,
# which names whatever it cannot find. With KOBALT_NO_INSTALL=1 it only lists them, and fails.
set -euo pipefail
command -v apt-get >/dev/null || exit 0

missing=()
for package in "$@"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [ "$status" = installed ] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if [ "${KOBALT_NO_INSTALL:-0}" = 1 ]; then
  echo "Nothing was installed. These packages are missing: ${missing[*]}" >&2
  exit 1
fi
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
echo "About to install, with apt${as_root:+ and sudo}, these and what they need: ${missing[*]}"
echo "./build.sh --no-install would only list them."

# A BLAS or an MPI of higher priority would become that of every program on the machine.
before=$(update-alternatives --get-selections)
restore_alternatives() {
  while read -r name _ path; do
    [ -n "$name" ] || continue
    now=$(update-alternatives --query "$name" | sed -n 's/^Value: //p')
    [ "$now" = "$path" ] || "${as_root[@]}" update-alternatives --set "$name" "$path"
  done <<<"$before"
}
trap restore_alternatives EXIT

"${as_root[@]}" apt-get -qq update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends --no-remove "${missing[@]}"
