"""The manual's example, built against an installed copy in each way that the manual gives."""

import os
from pathlib import Path

import pytest
from programs import LANEC, run

MANUAL = Path(__file__).parents[2] / "docs/library.md"
SANITIZERS = os.environ.get("LANEC_SANITIZE", "")
C_FLAGS = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", LANEC.parent, "--prefix", folder)
    return folder


def write_example():
    Path("answer.c").write_text(MANUAL.read_text().split("```c\n")[1].split("```")[0])


def test_pkg_config(prefix, monkeypatch):
    write_example()
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "lanec").stdout.split()
    run("cc", *C_FLAGS, "-Wall", "-Werror", "answer.c", *flags, f"-Wl,-rpath,{prefix}/lib", "-o", "answer")
    assert run("./answer").stdout == "42\n"


def test_cmake_package(prefix):
    write_example()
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
