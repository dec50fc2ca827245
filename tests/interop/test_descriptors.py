"""What a kernel's attributes and features put in its descriptor, beside llc's and AMDGPUUsage's formulas."""

import re

import pytest
from programs import HSA, contents, lanec, run

# The fields that do not depend on the code.
MODES = re.compile(r"\.amdhsa_((?:float_|ieee|dx10|fp16|wavefront|workgroup_proc|tg_split|reserve_xnack|memory_).*)")
WAVE32_BIT, RSRC1, PROPERTIES = 1 << 10, slice(48, 52), slice(56, 58)


def kernel(body, attributes=""):
    return f"define amdgpu_kernel void @test(ptr addrspace(1) %p) {attributes} {{\n{body}\nret void\n}}"


def directive(listing, name):
    return int(re.search(rf"\.amdhsa_{name} (\d+)", listing)[1])


@pytest.mark.parametrize(
    ("cpu", "features", "attributes"),
    [
        ("gfx700", "", '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'),
        ("gfx900", "+xnack", '"denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee"'),
        ("gfx906", "-xnack,+sramecc", '"amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false"'),
        ("gfx90a", "+tgsplit,-sramecc", ""),
        ("gfx1010", "", '"target-features"="+wavefrontsize64,+cumode"'),
        ("gfx1100", "+cumode", ""),
        ("gfx1201", "+wavefrontsize64", '"denormal-fp-math"="preserve-sign,preserve-sign"'),
    ],
)
def test_modes_are_llcs(cpu, features, attributes):
    flags, ir = [f"-mtriple={HSA}", f"-mcpu={cpu}", f"-mattr={features}"], kernel("", attributes)
    ours, theirs = lanec("compile", *flags, stdin=ir).stdout, run("llc-22", *flags, stdin=ir).stdout
    assert sorted(MODES.findall(ours)) == sorted(MODES.findall(theirs))
    assert re.search(r"amdgcn_target.*", ours)[0] == re.search(r"amdgcn_target.*", theirs)[0]


@pytest.mark.parametrize(("wave", "block", "occupancy"), [(32, 8, 9), (64, 4, 4)])
def test_wave_size_sets_the_bit_the_blocks_and_the_occupancy(wave, block, occupancy):
    """A SIMD of gfx1010 has 1,024 registers of 32 lanes, and the kernel names 105."""
    flags = [f"-mtriple={HSA}", "-mcpu=gfx1010", f"-mattr=+wavefrontsize{wave}", "-filetype=obj"]
    lanec("compile", *flags, "-o", "test.o", stdin=kernel('call void asm sideeffect "", "~{v104}"()'))
    descriptor = contents("test.o")[".rodata"]
    assert int.from_bytes(descriptor[RSRC1], "little") % 64 == -(-105 // block) - 1
    assert bool(int.from_bytes(descriptor[PROPERTIES], "little") & WAVE32_BIT) == (wave == 32)
    assert re.search(rf'"occupancy": *{occupancy}\b', lanec("stats", "--json", "test.o").stdout)


@pytest.mark.parametrize(
    ("attributes", "most"),
    [
        ("", 64),
        ('"amdgpu-flat-work-group-size"="1,512"', 128),
        ('"amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="5"', 48),
        ('"amdgpu-num-vgpr"="40"', 40),
    ],
)
def test_registers_stay_within_the_limit(attributes, most):
    """On gfx900 a SIMD has 256 registers, and a work-group is spread over four SIMDs."""
    loads = [f"%v{index} = load volatile i32, ptr addrspace(1) %p" for index in range(150)]
    stores = [f"store volatile i32 %v{index}, ptr addrspace(1) %p" for index in range(150)]
    ir = kernel("\n".join(loads + stores), attributes)
    listing = lanec("compile", f"-mtriple={HSA}", "-mcpu=gfx900", stdin=ir).stdout
    assert most - 4 < directive(listing, "next_free_vgpr") <= most
