"""examples/answer.c, built against an installed copy in each way that the manual gives."""

import os
import shutil
from pathlib import Path

import pytest
from programs import LANEC, run

EXAMPLE = Path(__file__).parents[2] / "examples/answer.c"
SANITIZERS = os.environ.get("LANEC_SANITIZE", "")
C_FLAGS = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", LANEC.parent, "--prefix", folder)
    return folder


def test_pkg_config(prefix, monkeypatch):
    shutil.copy(EXAMPLE, ".")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "lanec").stdout.split()
    run("cc", *C_FLAGS, "-Wall", "-Werror", "answer.c", *flags, f"-Wl,-rpath,{prefix}/lib", "-o", "answer")
    assert run("./answer").stdout == "42\n"


def test_cmake_package(prefix):
    shutil.copy(EXAMPLE, ".")
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.25)
        project(answer C)
        find_package(lanec REQUIRED)
        add_executable(answer answer.c)
        target_link_libraries(answer lanec::static)"""
    )
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={' '.join(C_FLAGS)}")
    run("cmake", "--build", "build")
    assert run("build/answer").stdout == "42\n"


@pytest.mark.parametrize("library", ["liblanec.a", "liblanec.so"])
def test_only_our_names_are_visible(prefix, library):
    names = run("llvm-nm-22", "--extern-only", "--defined-only", "-j", prefix / "lib" / library).stdout.split()
    assert "lanec_compile" in names
    assert all(name.startswith("lanec_") for name in names)


def test_the_soname_and_what_the_library_needs(prefix):
    dynamic = run("llvm-readelf-22", "--dynamic", prefix / "lib/liblanec.so").stdout
    assert "[liblanec.so.0]" in dynamic and "yaml" not in dynamic and "msgpack" not in dynamic


def test_the_header_is_also_cplusplus(prefix):
    flags = ["-x", "c++", "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    run("clang-22", *flags, f"-I{prefix}/include", "-", stdin="#include <lanec.h>")


def test_the_programs_and_the_man_page(prefix):
    page = (prefix / "share/man/man1/lanec.1").read_text()
    commands = [line.split()[0] for line in run(prefix / "bin/lanec", "--help").stdout.splitlines() if line[:1] == " "]
    assert "compile" in commands and all(f".TP\n.B {command}\n" in page for command in commands)
    assert "lanec compile" in run(prefix / "bin/lanec-llc", "--help").stdout
    assert "lanec mc" in run(prefix / "bin/lanec-mc", "--help").stdout
