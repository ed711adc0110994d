# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The guest runs the host's programs and libraries, for whichever CPU they were built."""

import subprocess

import pytest

pytestmark = pytest.mark.live

# POPCNT and CRC32 are of x86-64-v2. PDEP and AVX2 are of v3.
PROGRAM = r"""
#include <immintrin.h>
#include <stdio.h>

int main(int one, char **argv)
{
    __m256i lanes = _mm256_mullo_epi32(_mm256_set1_epi32(one + 2), _mm256_set1_epi32(one + 4));

    printf("%d %x %x %d\n", _mm_popcnt_u32(one + 6), _mm_crc32_u8(0, one),
           _pdep_u32(one, 0xf0), _mm256_extract_epi32(lanes, 7));
    return !__builtin_cpu_supports("x86-64-v2") || !__builtin_cpu_supports("x86-64-v3");
}
"""


def test_the_emulated_cpu_runs_programs_for_x86_64_v2_and_v3(drill):
    subprocess.run(["gcc", "-march=x86-64-v3", "-o", drill.directory / "modern",
                    drill.write("modern.c", PROGRAM)], check=True)
    run = drill.command("lab", "--target", "siw", "--accel", "tcg", "--add", "modern",
                        "--run", "modern")
    assert run.status == 0 and "3 f26b8303 10 15" in run.stdout, run
