"""What CMake decides, against a stand-in for Kokkos' package. Nothing is built."""

import json
import platform
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86's flags")


def cmake(*words):
    result = subprocess.run(["cmake", *map(str, words)], capture_output=True, text=True)
    return result.returncode, " ".join(result.stderr.split())


def kokkos(folder, version="4.6.1", devices="SERIAL", flags=""):
    """As Kokkos' own package has them, the flags are those of a library under Kokkos::kokkos."""
    folder.mkdir(exist_ok=True)
    (folder / "KokkosConfig.cmake").write_text(f"""
        set(Kokkos_VERSION {version})
        set(Kokkos_DEVICES {devices})
        add_library(Kokkos::kokkoscore INTERFACE IMPORTED)
        target_compile_options(Kokkos::kokkoscore INTERFACE {flags})
        add_library(Kokkos::kokkos INTERFACE IMPORTED)
        target_link_libraries(Kokkos::kokkos INTERFACE Kokkos::kokkoscore)""")
    return f"-DKokkos_DIR={folder}"


def configure(tmp_path, *options, **of_kokkos):
    return cmake(
        *("-S", ROOT, "-B", tmp_path / "build", kokkos(tmp_path / "kokkos", **of_kokkos)),
        *("-DKOBALT_BUILD_EXAMPLES=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"),
        *("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options),
    )


def last_arch(tmp_path, source):
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if entry["file"].endswith(source))
    return (re.findall(r"-m(?:arch|cpu)=\S+", command) or [None])[-1]


@on_x86
@pytest.mark.parametrize(
    ("of_kokkos", "options", "expected"),
    [
        ("", [], "-march=native"),
        ("-march=haswell", [], "-march=haswell"),
        ("-march=haswell", ["-DKOBALT_CPU_ARCH=x86-64-v2"], "-march=x86-64-v2"),
    ],
)
def test_the_option_comes_before_kokkos_and_that_before_this_machine(
    tmp_path, of_kokkos, options, expected
):
    assert configure(tmp_path, *options, flags=of_kokkos)[0] == 0
    for source in ("routines/svd.cpp", "gemm_host.cpp", "cpu_needs_host.cpp"):
        assert last_arch(tmp_path, source) == expected
    assert last_arch(tmp_path, "cpu_check.cpp") == (of_kokkos or None)


def test_a_family_brings_those_that_it_runs(tmp_path):
    assert configure(tmp_path, "-DKOBALT_FAMILIES=after_svd;band")[0] == 0
    commands = (tmp_path / "build/compile_commands.json").read_text()
    assert set(re.findall(r"src/routines/(\w+)", commands)) == {"after_svd", "band", "svd"}


def test_an_unknown_family_is_named(tmp_path):
    code, message = configure(tmp_path, "-DKOBALT_FAMILIES=svd;pinv")
    assert code != 0
    assert "KOBALT_FAMILIES has 'pinv', but takes only: after_svd" in message


def test_a_compiler_like_powers_gets_mcpu(tmp_path):
    compiler = tmp_path / "c++"
    compiler.write_text('#!/bin/bash\n[[ $* != *-march=* ]] && exec c++ "${@/-mcpu=*/-O1}"\n')
    compiler.chmod(0o755)
    assert configure(tmp_path, f"-DCMAKE_CXX_COMPILER={compiler}")[0] == 0
    assert last_arch(tmp_path, "gemm_host.cpp") == "-mcpu=native"


def test_an_unknown_architecture_is_named(tmp_path):
    status, said = configure(tmp_path, "-DKOBALT_CPU_ARCH=abacus")
    assert status != 0 and "KOBALT_CPU_ARCH is 'abacus'" in said


@pytest.mark.parametrize(
    ("compiler", "version", "toolkit", "refusal"),
    [
        ("GNU", "11.1", "", ""),
        ("GNU", "10.5", "", "needs GCC 11 or later, but found 10.5"),
        ("Clang", "13.0", "", "needs Clang 14"),
        ("Intel", "2021.10", "", "use icpx"),
        ("GNU", "12.2", "Kokkos_ENABLE_CUDA=ON CUDAToolkit_VERSION=11.8", "needs CUDA 12.0"),
        ("Clang", "17.0", "Kokkos_ENABLE_HIP=ON hip_VERSION=5.7", "needs HIP 6.0"),
    ],
)
def test_old_tools_are_refused(compiler, version, toolkit, refusal):
    settings = [f"CMAKE_CXX_COMPILER_ID={compiler}", f"CMAKE_CXX_COMPILER_VERSION={version}"]
    options = [f"-D{setting}" for setting in settings + toolkit.split()]
    status, said = cmake(*options, "-P", ROOT / "cmake/Toolchain.cmake")
    assert (status != 0) == bool(refusal) and refusal in said


@pytest.mark.parametrize(
    ("version", "devices", "taken"),
    [
        ("4.6.2", "SERIAL;OPENMP", True),
        ("4.7.0", "OPENMP;SERIAL", False),
        ("4.6.1", "SERIAL", False),
    ],
)
def test_the_package_takes_only_the_kokkos_of_its_build(tmp_path, version, devices, taken):
    assert configure(tmp_path, devices="OPENMP;SERIAL")[0] == 0
    (tmp_path / "build/kobaltTargets.cmake").touch()
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user NONE)\nfind_package(kobalt REQUIRED)"
    )
    status, said = cmake(
        *("-S", tmp_path, "-B", tmp_path / "user", f"-Dkobalt_DIR={tmp_path}/build"),
        kokkos(tmp_path / "other", version, devices),
    )
    assert (status == 0) == taken
    assert taken or "built with Kokkos 4.6.1 (OPENMP;SERIAL), but this project has" in said
