# shellcheck shell=bash
# An apt of its own in the current folder, for debian-prefix.sh. Of the machine's settings it takes
# only the way to the network: no pins, hooks, default release, or other architectures.

# The first of the machine's sources whose signed index says that it is Debian's own archive.
machine_mirror() {
  # shellcheck disable=SC2016  # $(REPO_URI) is apt's own field syntax
  local query=(indextargets --format '$(REPO_URI)' 'Identifier: Packages' 'Origin: Debian' 'Label: Debian')
  local found own=(-o "Dir::State::Lists=$PWD/own" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
  found=$(apt-get "${query[@]}")
  if [ -z "$found" ]; then  # A fresh machine has no indexes yet.
    mkdir -p own/partial
    apt-get "${own[@]}" -qq update >&2 || true
    found=$(apt-get "${own[@]}" "${query[@]}")
  fi
  echo "${found%%$'\n'*}"
}

# debian_keys FILE: that file, or where the machine lacks it, as Ubuntu does, the same from its own
# archive's package, which its own keys vouch for.
debian_keys() {
  local keys=$1
  if [ ! -e "$keys" ]; then
    apt-get -o "APT::Sandbox::User=$(id -un)" -qq download debian-archive-keyring >&2 &&
      dpkg -x debian-archive-keyring_*.deb keys
    keys=$PWD/keys$keys
  fi
  echo "$keys"
}

# start_apt SUITE ARCHITECTURE. After it, apt-get in this shell is the private one.
start_apt() {
  mkdir -p lists/partial cache none root
  local mirror keys
  mirror=${KOBALT_DEBIAN_MIRROR:-$(machine_mirror)}
  [ -n "$mirror" ] || fail "apt's sources name no mirror of Debian: set KOBALT_DEBIAN_MIRROR to one"
  keys=${KOBALT_DEBIAN_KEYRING:-$(debian_keys /usr/share/keyrings/debian-archive-keyring.gpg)}
  [ -e "$keys" ] || fail "Debian's signing keys were not found: set KOBALT_DEBIAN_KEYRING to debian-archive-keyring.gpg"
  echo "deb [signed-by=$keys] $mirror $1 main" >sources.list
  apt-config dump --no-empty Acquire::http Acquire::https Acquire::ForceIPv4 Acquire::ForceIPv6 \
    Acquire::Check-Date Acquire::Check-Valid-Until >apt.conf
  cat >>apt.conf <<TEXT
Dir::Etc { main "/dev/null"; parts "$PWD/none"; sourcelist "$PWD/sources.list"; sourceparts "$PWD/none";
  preferences "/dev/null"; preferencesparts "$PWD/none"; };
Dir::State { lists "$PWD/lists"; status "/dev/null"; };
Dir::Cache "$PWD/cache";
APT { Architecture "$2"; Architectures "$2"; Sandbox::User "$(id -un)"; };
Acquire { Languages "none"; Retries "3"; };
TEXT
  export APT_CONFIG=$PWD/apt.conf
  apt-get -qq --error-on=any update
}

# unpack PACKAGE...: into root/
unpack() {
  local package
  apt-get -qq download "$@"
  for package in "$@"; do dpkg -x "$package"_*.deb root; done
}
