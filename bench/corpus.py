#!/usr/bin/env python3
"""Build a corpus of real GPU kernels as LLVM IR and print its folder.

The folder holds one optimised, fully linked NAME.ll per source for
amdgcn-amd-amdhsa and the given CPU, SKIPPED.txt (what was left out, and why)
and SOURCES.txt (the Debian packages used, whose licences cover the IR).

Needs clang-22, llc-22 and llvm-as-22, and apt's package lists (apt-get update).
Packages are downloaded and unpacked, never installed.

A --sets file is Python that defines SETS as this script does; Program, Unit,
Each, File, Literals and Embedded are predefined in it.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from common import CACHE

CLANG, LLC, LLVM_AS = "clang-22", "llc-22", "llvm-as-22"
TRIPLE = "amdgcn-amd-amdhsa"
IMAGELESS = r"gfx9(0a|[45].)"  # CPUs that lack some or all image instructions.
JOBS = 2
RECIPE = 1  # Part of the cache key: raise it when the build steps change.


class Failure(Exception):
    """A step failed; the message says why."""


# How a set is described. Paths are relative to the unpacked packages.


@dataclass(frozen=True)
class File:
    """A source file."""

    path: str

    def read(self, root: Path) -> str:
        return (root / self.path).read_text("latin-1")


@dataclass(frozen=True)
class Literals(File):
    """Source kept in a C header, one string literal to a line."""

    def read(self, root: Path) -> str:
        lines = re.findall(r'^\s*"(.*)"[;\\]?\s*$', super().read(root), re.M)
        return "".join(lines).encode("latin-1").decode("unicode_escape")


@dataclass(frozen=True)
class Embedded(File):
    """Source kept in a binary: the shortest multi-line string with `marker`."""

    marker: str

    def read(self, root: Path) -> str:
        strings = super().read(root).split("\0")
        found = [s for s in strings if self.marker in s and "\n" in s]
        if not found:
            raise Failure(f"{self.path} has no string containing {self.marker!r}")
        return min(found, key=len)


@dataclass(frozen=True)
class Unit:
    """One module: its parts joined in order, a str being source text."""

    name: str
    parts: Sequence[File | str]
    flags: str = ""


@dataclass(frozen=True)
class Each:
    """One module per file that matches `pattern`, named after the file."""

    pattern: str
    kind: type[File] = File


@dataclass(frozen=True)
class Program:
    """Kernels that share packages, compiler flags and a device library."""

    name: str
    packages: Sequence[str]
    sources: Sequence[Unit | Each]
    flags: str = ""
    language: Literal["opencl", "hip"] = "opencl"
    library: Literal["rocm-device-libs", "libclc-22"] = "rocm-device-libs"

    def units(self, root: Path) -> Iterator[Unit]:
        for source in self.sources:
            if isinstance(source, Unit):
                yield source
                continue
            paths = sorted(root.glob(source.pattern))
            if not paths:
                raise Failure(f"{self.name}: nothing matches {source.pattern}")
            for path in paths:
                yield Unit(path.stem, [source.kind(str(path.relative_to(root)))])


# The sets.


def clblast(name: str, markers: Sequence[str], defines: str) -> Unit:
    """A CLBlast routine, put together from its pieces as the library does."""
    library = "usr/lib/x86_64-linux-gnu/libclblast.so.1"
    parts = [Embedded(library, m) for m in ("typedef half real;", *markers)]
    return Unit(name, parts, " ".join(f"-D{d}" for d in defines.split()))


def rocprim(name: str, arguments: str, call: str) -> Unit:
    """The kernels that one call of a rocPRIM device algorithm instantiates."""
    return Unit(
        name,
        [
            "#include <cstring>\n#include <rocprim/config.hpp>",
            # This rocPRIM predates gfx11, which needs the same code as gfx10.
            "#undef ROCPRIM_NAVI\n#define ROCPRIM_NAVI (__AMDGCN_WAVEFRONT_SIZE == 32)",
            "#include <rocprim/rocprim.hpp>",
            f"void run(void *tmp, size_t bytes, unsigned n, {arguments})",
            f"{{ rocprim::{call}; }}",
        ],
    )


def maths(name: str, types: str, expressions: str) -> Unit:
    """One kernel per type and expression in x and y."""
    return Unit(
        name,
        ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"]
        + [
            f"kernel void {e.partition('(')[0]}_{t}(global {t} *a, global {t} *b)"
            f"{{ size_t i = get_global_id(0); {t} x = a[i], y = b[i]; a[i] = {e}; }}"
            for t in types.split()
            for e in expressions.split()
        ],
    )


LEVEL3 = "void CopyMatrixFast("
GEMM = [LEVEL3, "void GlobalToLocalA(", "void XgemmBody("]
GEMM_DIRECT = [LEVEL3, "void XgemmDirect("]
INVERT = ["void InvertDiagonalBlock(", "void TripleMatMul16Part1Lower("]
TILE = "KWG=32 KWI=2 MDIMA=16 MDIMC=16 NDIMB=8 NDIMC=8 SA=1 SB=1"
DIRECT = "WGD=32 KWID=2 MDIMAD=8 MDIMCD=8 NDIMBD=8 NDIMCD=8 VWMD=2 VWND=2"
TRIG = "sin(x) cos(x) tan(x) asin(x) atan2(x,y) sinpi(x) tanh(x) acosh(x)"
POWERS = "exp(x) expm1(x) log(x) log1p(x) pow(x,y) cbrt(x) hypot(x,y) rsqrt(x)"
SPECIAL = "erf(x) erfc(x) lgamma(x) tgamma(x) fmod(x,y) remainder(x,y)"
ROUNDING = "rint(x) round(x) nextafter(x,y) fdim(x,y) logb(x) maxmag(x,y) sqrt(x/y)"
INTEGER = "mul_hi(x,y) mad_sat(x,y,x) add_sat(x,y) rotate(x,y) clz(x) rhadd(x,y)"
XRT = "usr/lib/python3/dist-packages/xrt/backends/raycing"

SETS: dict[str, Sequence[Program]] = {
    "apps": [
        Program(
            "darktable",
            ["darktable"],
            [Each("usr/share/darktable/kernels/*.cl")],
            "-Iusr/share/darktable/kernels -DAMD=1 -cl-fast-relaxed-math",
        ),
        Program(
            "bullet",
            ["libbullet-dev"],
            [
                Each(f"usr/include/bullet/Bullet3OpenCL/{folder}/kernels/*.h", Literals)
                for folder in ("BroadphaseCollision", "NarrowphaseCollision", "Raycast", "RigidBody")
            ],
            "-cl-mad-enable -Wno-incompatible-pointer-types",
        ),
        Program(
            "xrt",
            ["python3-xrt"],
            [Each(f"{XRT}/{name}.cl") for name in ("diffract", "materials", "undulator")],
            f"-I{XRT}",
        ),
        Program(
            "clblast",
            ["libclblast1"],
            [
                clblast("saxpy", ["void Xaxpy("], "PRECISION=32 WGS=256 VW=4"),
                clblast("ddot", ["void Xdot("], "PRECISION=64 WGS1=256 WGS2=64"),
                clblast("cgemv", ["void Xgemv("], "PRECISION=3232 WPT1=2 WPT3=8 VW3=2"),
                clblast("sgemm", GEMM, f"PRECISION=32 MWG=128 NWG=128 VWM=4 VWN=4 {TILE}"),
                clblast("hgemm", GEMM, f"PRECISION=16 MWG=128 NWG=64 VWM=8 VWN=4 {TILE}"),
                clblast("dgemm", GEMM, f"PRECISION=64 MWG=128 NWG=128 VWM=1 VWN=1 {TILE}"),
                clblast("zgemm", GEMM, f"PRECISION=6464 MWG=32 NWG=32 VWM=2 VWN=2 {TILE}"),
                clblast("sgemm_direct", GEMM_DIRECT, f"PRECISION=32 {DIRECT}"),
                clblast("zgemm_direct", GEMM_DIRECT, f"PRECISION=6464 {DIRECT}"),
                clblast(
                    "cgemm_batched",
                    [*GEMM_DIRECT, *GEMM[1:], "void XgemmBatched("],
                    f"PRECISION=3232 ROUTINE_GEMMBATCHED MWG=64 NWG=64 {DIRECT} {TILE}",
                ),
                clblast("hconvgemm", [*GEMM_DIRECT, "void XconvgemmFlip("], f"PRECISION=16 ROUTINE_CONVGEMM {DIRECT}"),
                clblast("dinvert", INVERT, "PRECISION=64 ROUTINE_INVERT"),
            ],
            "-DUSE_INLINE_KEYWORD -DUSE_CL_MAD=1 -DUSE_STAGGERED_INDICES=1",
        ),
        Program(
            "rocprim",
            ["librocprim-dev", "libamdhip64-dev"],
            [
                rocprim("reduce", "double *a", "reduce(tmp, bytes, a, a + n, n)"),
                rocprim("scan", "float *a", "inclusive_scan(tmp, bytes, a, a + n, n)"),
                rocprim("radix_sort", "unsigned *k, float *v", "radix_sort_pairs(tmp, bytes, k, k + n, v, v + n, n)"),
                rocprim("merge_sort", "long *k", "merge_sort(tmp, bytes, k, k + n, n)"),
                rocprim(
                    "segmented_sort",
                    "double *k, int *at",
                    "segmented_radix_sort_keys(tmp, bytes, k, k + n, n, 9, at, at + 1)",
                ),
                rocprim("reduce_by_key", "int *k, float *v", "reduce_by_key(tmp, bytes, k, v, n, k + n, v + n, k - 1)"),
                rocprim("unique", "short *a, unsigned *count", "unique(tmp, bytes, a, a + n, count, n)"),
                rocprim(
                    "histogram", "unsigned char *a, int *bins", "histogram_even(tmp, bytes, a, n, bins, 257, 0, 256)"
                ),
            ],
            language="hip",
        ),
        Program(
            "libclc",
            [],
            [
                maths("trig", "float float8 double double4", TRIG),
                maths("powers", "half half8 float4 double double4", POWERS),
                maths("special", "float float4 double double2", SPECIAL),
                maths("rounding", "half4 float16 double8", ROUNDING),
                maths("integer", "char16 ushort8 int ulong4", INTEGER),
            ],
            library="libclc-22",
        ),
    ]
}


# Building.


def run(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Return the command's output, or raise Failure with its first error."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="latin-1")
    if done.returncode == 0:
        return done.stdout
    if -done.returncode in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        raise InterruptedError(f"{command[0]} was killed")  # Not the source's fault.
    errors = re.findall(r"^(?:E: |.*(?:error|ERROR):).*", done.stderr, re.M)
    reason = errors[0] if errors else f"exit status {done.returncode}"
    raise Failure(f"{command[0]}: {reason[:300]}")


def unpack(programs: Sequence[Program], root: Path) -> list[str]:
    """Unpack the programs' packages into root; return their file names."""
    names = sorted({name for p in programs for name in (*p.packages, p.library)})
    run(["apt-get", "download", *names], root)
    archives = sorted(path.name for path in root.glob("*.deb"))
    for archive in archives:
        run(["dpkg", "-x", archive, "."], root)
    return archives


def wave_size(cpu: str) -> int:
    return 32 if int(cpu[3:-2]) >= 10 else 64


def write_controls(cpu: str, root: Path) -> None:
    """Write ROCm's version constants, which Debian ships only for older CPUs."""
    isa = int(cpu[3:-2]) * 1000 + int(cpu[-2], 16) * 100 + int(cpu[-1], 16)
    (root / "controls.ll").write_text(f"""target triple = "{TRIPLE}"
        @__oclc_ISA_version = linkonce_odr addrspace(4) constant i32 {isa}
        @__oclc_ABI_version = linkonce_odr addrspace(4) constant i32 600""")
    run([LLVM_AS, "controls.ll"], root)


def device_libraries(program: Program, cpu: str) -> list[str]:
    """The bitcode files to link, in order, as clang's driver would choose them."""
    if program.library == "libclc-22":
        return [f"usr/lib/clc/{TRIPLE}.bc"]
    fast = "-cl-fast-relaxed-math" in program.flags
    options = {
        "unsafe_math": fast,
        "finite_only": fast,
        "daz_opt": False,
        "correctly_rounded_sqrt": program.language == "hip",
        "wavefrontsize64": wave_size(cpu) == 64,
    }
    names = [program.language, "ocml", "ockl"]
    names += [f"oclc_{name}_{'on' if on else 'off'}" for name, on in options.items()]
    folder = "usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
    return [f"{folder}/{name}.bc" for name in names] + ["controls.bc"]


def clang_flags(program: Program, cpu: str) -> list[str]:
    if program.language == "hip":
        # The -D flags supply what Debian's HIP headers expect of an older clang.
        flags = f"""-x hip -std=c++17 --cuda-device-only --offload-arch={cpu}
            --rocm-path=usr -Iusr/include -fuse-cuid=none -DNDEBUG
            -D__AMDGCN_WAVEFRONT_SIZE={wave_size(cpu)}
            -D__llvm_amdgcn_rcp_f16(x)=(1/(x)) -D__llvm_amdgcn_rcp_2f16(x)=(1/(x))"""
    else:
        flags = f"-x cl -cl-std=CL1.2 --target={TRIPLE} -mcpu={cpu} -fgnu89-inline"
    for library in device_libraries(program, cpu):
        flags += f" -Xclang -mlink-builtin-bitcode -Xclang {library}"
    flags += " -O3 -w -nogpulib -mllvm -amdgpu-internalize-symbols -S -emit-llvm"
    return flags.split() + shlex.split(program.flags)


def compile_unit(program: Program, unit: Unit, cpu: str, root: Path, out: Path) -> str:
    """Write the unit's IR to out and return "", or return its SKIPPED.txt line."""
    name = f"{program.name}-{unit.name}"
    source, module = f"{name}.{program.language}", f"{name}.ll"
    text = "\n".join(p if isinstance(p, str) else p.read(root) for p in unit.parts)
    (root / source).write_text(text + "\n", "latin-1")
    try:
        run(
            [
                CLANG,
                *clang_flags(program, cpu),
                *shlex.split(unit.flags),
                "-fno-crash-diagnostics",
                source,
                "-o",
                module,
            ],
            root,
        )
        ir = (root / module).read_text("latin-1")
        if missing := re.findall(r"^declare [^@]*@(?!llvm\.)([^(]+)", ir, re.M):
            raise Failure(f"undefined: {' '.join(missing)}")
        if not re.search(r"^define .*\bamdgpu_kernel\b", ir, re.M):
            raise Failure("no kernel")
        # llc accepts these, but drops the reads and emits illegal instructions.
        if re.fullmatch(IMAGELESS, cpu) and "@llvm.amdgcn.image." in ir:
            raise Failure(f"uses images, which the device library cannot do on {cpu}")
        run([LLC, "-O2", f"-mcpu={cpu}", "-filetype=obj", module], root)
    except Failure as failure:
        return f"{name}: {failure}\n"
    (root / module).rename(out / module)
    return ""


def build(programs: Sequence[Program], cpu: str, folder: Path) -> None:
    """Build in a scratch folder, so that `folder` appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".build-", dir=folder.parent) as scratch:
        root, out = Path(scratch, "root"), Path(scratch, "out")
        root.mkdir()
        out.mkdir()
        (out / "SOURCES.txt").write_text("\n".join(unpack(programs, root)) + "\n")
        write_controls(cpu, root)
        work = [(p, unit) for p in programs for unit in p.units(root)]
        with ThreadPoolExecutor(JOBS) as pool:
            skipped = list(pool.map(lambda w: compile_unit(w[0], w[1], cpu, root, out), work))
        if all(skipped):
            raise Failure(f"nothing compiled for {cpu}\n{''.join(skipped[:1])}".strip())
        (out / "SKIPPED.txt").write_text("".join(skipped))
        out.rename(folder)


def corpus(name: str, programs: Sequence[Program], cpu: str, cache: Path) -> Path:
    """Return the set's folder, building it first unless it is cached."""
    compiler = run([CLANG, "-dumpversion"])
    key = hashlib.sha256(repr((RECIPE, compiler, programs)).encode()).hexdigest()
    folder = cache / f"{name}-{cpu}-{key[:8]}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with open(cache / ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                print(f"corpus: building {name} for {cpu}", file=sys.stderr)
                for abandoned in cache.glob(".build-*"):
                    shutil.rmtree(abandoned)
                build(programs, cpu, folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cache", metavar="DIR", type=Path, default=CACHE, help="where sets are kept")
    parser.add_argument("--sets", metavar="FILE", help="a file that defines more sets")
    parser.add_argument("set", metavar="SET", help=", ".join(SETS))
    parser.add_argument("cpu", metavar="CPU", help="such as gfx942 or gfx1030")
    args = parser.parse_args()
    try:
        sets = dict(SETS)
        if args.sets:
            classes = (Program, Unit, Each, File, Literals, Embedded)
            names = {c.__name__: c for c in classes}
            sets |= runpy.run_path(args.sets, names).get("SETS", {})
        if args.set not in sets:
            parser.error(f"unknown set {args.set!r}: choose from {', '.join(sets)}")
        if not re.fullmatch(r"gfx\d{1,2}[0-9a-f]{2}", args.cpu):
            parser.error(f"{args.cpu!r} is not a CPU name such as gfx1030")
        print(corpus(args.set, sets[args.set], args.cpu, args.cache.resolve()))
    except (Failure, OSError) as error:
        sys.exit(f"corpus: {error}")


if __name__ == "__main__":
    main()
