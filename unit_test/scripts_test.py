"""What build.sh's helpers do to a machine, against stand-ins for its package tools."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def machine(tmp_path):
    """machine(script, **tools) runs a shell script, with each tool as a script on the PATH."""

    def run(script, env=None, **tools):
        folder = tmp_path / "bin"
        folder.mkdir(exist_ok=True)
        for name, body in {"sudo": '"$@"', **tools}.items():
            tool = folder / name.replace("_", "-")
            tool.write_text(f'#!/bin/bash\necho "${{0##*/}} $*" >>{tmp_path}/calls\n{body}\n')
            tool.chmod(0o755)
        own = {k: v for k, v in os.environ.items() if not k.startswith("KOBALT_")}
        own |= {"PATH": f"{folder}:{own['PATH']}", "ROOT": str(ROOT), **(env or {})}
        return subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=own, capture_output=True, text=True
        )

    return run


INSTALL = "$ROOT/scripts/apt-install.sh present absent"
QUERY = '[ "${@: -1}" = present ] && echo installed'
# Each alternative is a file that holds its value.
ALTERNATIVES = """case $1 in
  --get-selections) for name in blas editor; do echo "$name auto $(cat $name)"; done ;;
  --query) echo "Value: $(cat $2)" ;;
  --set) echo "$3" >$2 ;;
esac"""


@pytest.mark.parametrize("status", [0, 100])
def test_installing_leaves_the_alternatives_as_they_were(machine, tmp_path, status):
    (tmp_path / "blas").write_text("/lib/reference\n")
    (tmp_path / "editor").write_text("/bin/ed\n")
    apt = f'[ "$2" != install ] || {{ echo /lib/openblas >blas; exit {status}; }}'
    result = machine(INSTALL, apt_get=apt, dpkg_query=QUERY, update_alternatives=ALTERNATIVES)
    assert result.returncode == status
    assert "absent" in result.stdout and "present" not in result.stdout
    assert (tmp_path / "blas").read_text() == "/lib/reference\n"
    assert "--set editor" not in (tmp_path / "calls").read_text()


def test_the_switch_lists_all_that_is_missing_and_installs_nothing(machine, tmp_path):
    result = machine("$ROOT/build.sh --no-install test", apt_get="exit 9", dpkg_query="exit 1")
    assert result.returncode == 1
    assert "libgtest-dev" in result.stderr and "openmpi-bin" in result.stderr
    assert "apt-get" not in (tmp_path / "calls").read_text()


START = """set -euo pipefail; fail() { echo "$*" >&2; exit 1; }
source $ROOT/scripts/private-apt.sh; """


def fake_sources(tmp_path, origins):
    """A machine whose apt has one local archive of each origin, and settings of its own."""
    etc = tmp_path / "etc"
    (etc / "parts").mkdir(parents=True)
    (tmp_path / "state/partial").mkdir(parents=True)
    lines = []
    for origin in origins:
        archive = tmp_path / origin / "debian"
        archive.mkdir(parents=True)
        (archive / "Packages").write_text("Package: p\nVersion: 1\nArchitecture: all\n")
        release = subprocess.check_output(["sha256sum", "Packages"], cwd=archive, text=True)
        size = (archive / "Packages").stat().st_size
        (archive / "Release").write_text(
            f"Origin: {origin}\nLabel: {origin}\nDate: Thu, 01 Jan 2015 00:00:00 UTC\n"
            f"SHA256:\n {release.split()[0]} {size} Packages\n"
        )
        lines.append(f"deb [trusted=yes] file:{archive} ./\n")
    (etc / "sources.list").write_text("".join(lines))
    (etc / "apt.conf").write_text(
        f'Dir::Etc "{etc}"; Dir::Etc::parts "parts"; Dir::Etc::sourceparts "parts";\n'
        f'Dir::State::lists "{tmp_path}/state"; Dir::Cache "{tmp_path}/cache";\n'
        'APT::Default-Release "pinned"; Acquire::http::Proxy "DIRECT";\n'
        'Acquire::AllowInsecureRepositories "true";\n'
    )
    return {"APT_CONFIG": str(etc / "apt.conf")}


def test_the_mirror_is_debians_own_whatever_a_third_party_calls_its_folder(machine, tmp_path):
    env = fake_sources(tmp_path, ["Vendor", "Debian"])
    result = machine(START + "mkdir -p cache; machine_mirror", env)
    assert result.stdout.strip() == f"file:{tmp_path}/Debian/debian/"


def test_without_such_a_mirror_it_asks_for_one(machine, tmp_path):
    result = machine(START + "start_apt unstable amd64", fake_sources(tmp_path, ["Ubuntu"]))
    assert result.returncode == 1 and "set KOBALT_DEBIAN_MIRROR" in result.stderr


def test_of_the_machines_settings_only_the_way_to_the_network_is_kept(machine, tmp_path):
    env = fake_sources(tmp_path, []) | {"KOBALT_DEBIAN_MIRROR": f"file:{tmp_path}"}
    settings = machine(START + "start_apt unstable arm64; apt-config dump", env, apt_get="").stdout
    assert 'Acquire::http::Proxy "DIRECT"' in settings and 'APT::Architecture "arm64"' in settings
    assert "pinned" not in settings and 'AllowInsecureRepositories "true"' not in settings


def test_keys_that_the_machine_lacks_come_from_its_own_archive(machine, tmp_path):
    unpack = "mkdir -p $3/nowhere && touch $3/nowhere/keys.gpg"
    result = machine(START + "debian_keys /nowhere/keys.gpg", apt_get="", dpkg=unpack)
    assert result.stdout.strip() == f"{tmp_path}/keys/nowhere/keys.gpg"
    assert "download debian-archive-keyring" in (tmp_path / "calls").read_text()
