"""Oversized and absurd inputs are refused by name. docs/limits.md lists the limits."""

import lzma
import os
import struct
import subprocess

import pytest

HEADER = """-kernel name = k
-grid dim = (1,1,1)
-block dim = (32,1,1)
-shmem = 0
-nregs = 16
#traces format
"""
LAUNCH = '"kernel_name": "k", "num_registers": 8, "shared_mem_bytes": 0, "block_size": 32'
PREDICT = "--app . --config V100 --threads 1"
COMPARE = "compare --app . --config V100 --measured export"
FUNCTION = "- Function:\n  Name: k\n  BlockCount: 1\n  Blocks:\n  - entry:\n    - {}\n"


def aliases(first, levels):
    """Each level is ten of the one before."""
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(levels)]
    return f"a0: &a0 {first}\n" + "".join(lines)


def accelsim(lines):
    body = "".join(f"0 0 0 0 {line}\n" for line in [*lines, "0000 ffffffff 0 EXIT 0 0"])
    return {"kernelslist": "kernel-1.trace\n", "kernel-1.trace": HEADER + body}


def pptgpu(blocks=1, listing="0 EXIT\n"):
    config = f'kernel_1 = {{{LAUNCH}, "grid_size": {blocks}}}\napp_kernels_id = [1]\n'
    return {"app_config.py": config, "sass_traces/kernel_1.sass": listing}


def packed(*fields):
    """Numbers and bytes, as docs/native-traces.md has them."""
    out = bytearray()
    for field in fields:
        number = len(field) if isinstance(field, bytes) else field
        while number >= 128:
            out.append(number % 128 + 128)
            number //= 128
        out.append(number)
        out += field if isinstance(field, bytes) else b""
    return bytes(out)


def frame(data):
    """Of zstd, with one block that is not compressed."""
    head = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
    return head + struct.pack("<I", len(data) * 8 + 1)[:3] + data


def native(repeats=1, blocks=1, missing=0, copies=0, writes=(), opcode=b"FADD", index_size=0):
    """One block, whose one warp repeats two instructions."""
    launch = packed(1, b"k", b"k.cu", b"", blocks, 32, 16, 0, 0, 70, 0, 0, 0, 0, 0, copies, 0)
    body = packed(packed(0, packed(packed(1, 2, repeats), b"")))
    code = packed(2, 0, opcode, 0, 0, 0, b"", 0, 0, 0, 0, len(writes), *writes, 0, 0)
    code += packed(*[0] * 8)
    index = packed(len(frame(body)), 0, blocks, 1, missing, len(body), 1) + code + packed(0)
    parts = frame(launch) + frame(body) + frame(index)
    sizes = [len(frame(launch)), len(launch), len(frame(index)), index_size or len(index)]
    preamble = b"PPTTRACE" + struct.pack("<7Q", 2, 64 + len(parts), *sizes, len(body))
    return {"kernel_1.ppttrace": preamble + parts}


def run(ppt, command, files):
    """A file's contents may be a size, which takes no room."""
    for name, contents in files.items():
        (ppt.scratch / name).parent.mkdir(exist_ok=True)
        path = ppt.file_of("" if isinstance(contents, int) else contents, name)
        if isinstance(contents, int):
            os.truncate(path, contents)
    return ppt.run(*command.split(), cwd=ppt.scratch)


def gpu(text):
    return "configs gpu.yaml", {"gpu.yaml": text}


def plan(text):
    return "sweep plan.yaml --dry-run", {"plan.yaml": "apps: .\n" + text}


def export(text):
    return COMPARE, {**accelsim([]), "export": text}


def sass(line):
    return "count code", {"code": f"Function : k\n/*0000*/ {line};\n..........\n"}


REFUSED = {
    "gpu.yaml:7: more than the limit of 1,000,000 keys and values": gpu(aliases("[x]", 9)),
    "64 MiB of text, with aliases written out": plan(aliases("x" * 10_000, 4)),
    "gpu.yaml:1: more than the limit of 32 levels": gpu("a: " + "[" * 5000),
    "gpu.yaml:2: more than the limit of 32 levels": gpu(
        f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}"
    ),
    "65,536 bytes in a GPU file": gpu("#" * 70_000),
    "4,096 bytes in a value": gpu("base: V100\ndescription: " + "x" * 5000),
    "l2.size: found '3 GiB'": gpu("base: V100\nl2.size: 3 GiB"),
    "4 MiB in a YAML file": plan("#" * (4 << 20)),
    "1,000 varied keys": plan(f"gpus: V100\npoints: {[{n: 1} for n in range(1001)]}"),
    "1,000,000 pairs of a GPU and a varied value": plan(
        f"gpus: {list(range(300))}\nvary: {{sms: 1:4000:1}}\nsamples: 1"
    ),
    "app_config.py: more than the limit of 64 MiB": (PREDICT, {"app_config.py": 65 << 20}),
    "kernelslist: more than the limit of 64 MiB": (PREDICT, {"kernelslist": 65 << 20}),
    ":1000001: more than the limit of 1,000,000 launches": (
        PREDICT,
        {"kernelslist": "k\n" * 1_000_001},
    ),
    "16,777,216 blocks with no .mem file": (PREDICT + " --granularity 3", pptgpu(1 << 40)),
    "kernel_1.sass:1: more than the limit of 1,000 bytes": (
        PREDICT,
        pptgpu(listing="0 MOV" + " R1" * 400 + "\n"),
    ),
    "trace:1007: more than the limit of 1,000 instructions at one PC": (
        PREDICT,
        accelsim(f"0000 ffffffff 1 R{n % 200} MOV 1 R{n // 200} 0" for n in range(1001)),
    ),
    "expected an opcode": (PREDICT, accelsim([f"0000 ffffffff 0 {'X' * 300} 0 0"])),
    "kernel-1.trace.xz:7: more than the limit of 1 MiB in a line": (
        PREDICT,
        {
            "kernelslist": "kernel-1.trace\n",
            "kernel-1.trace.xz": lzma.compress(HEADER.encode() + bytes(2 << 20), preset=0),
        },
    ),
    "4,294,967,296 instructions run by one warp": (PREDICT, native(repeats=(1 << 32) - 1)),
    "16,777,216 blocks in one kernel's trace": (PREDICT, native(blocks=1 << 30)),
    "10,000,000 copies": (PREDICT, native(copies=1 << 40)),
    "4,096 registers": (PREDICT, native(writes=[0] * 5000)),
    "128 MiB in the launch or the index": (PREDICT, native(index_size=1 << 30)),
    "too large to count": (PREDICT, native(1 << 30, blocks=1 << 40, missing=(1 << 40) - 1)),
    "kernel_1.ppttrace: the packed trace is damaged": (PREDICT, native(opcode=b"X" * 300)),
    "2,000,000 lines": export("\n" * 2_000_001),
    "export:1: more than the limit of 4 MiB in a line": export("," * (5 << 20)),
    "10,000 tables": export("Name,Duration (ns)\n" * 10_001),
    "with every cell filled in": export("Name,Duration (ns)" + "," * 100_000 + "\nk,1" * 700),
    "code: more than the limit of 1024 MiB": ("count code", {"code": 2 << 30}),
    "20,000,000 operands": ("count code", {"code": ".version 8.0\n" + "," * 20_000_001}),
    "code:2: more than the limit of 32 operands": sass("MOV" + " R1" * 33),
    "code:2: more than the limit of 1 MiB": sass("MOV R1" + ".X" * 600_000),
    "100 versions of one function": (
        "count code",
        {"code": "".join(FUNCTION.format(f"mov.b{n}") for n in range(101))},
    ),
}


@pytest.mark.parametrize(("message", "case"), REFUSED.items(), ids=REFUSED)
def test_an_input_past_a_limit_is_refused(ppt, message, case):
    result = run(ppt, *case)
    assert result.returncode == 1 and message in result.stderr, result.stderr


def test_the_native_trace_that_these_tests_change_is_sound(ppt):
    run(ppt, PREDICT, native(repeats=5, blocks=10, missing=9))
    assert ppt.kernels(ppt.scratch)[0]["warp_instructions"] == 2 * 5 * 10


def test_a_high_register_number_costs_no_memory(ppt):
    ppt.skip_if_sanitized("a sanitizer's own memory exceeds the bound")
    run(ppt, PREDICT, native(blocks=10_000, missing=9_999, writes=[(1 << 20) - 1]))
    command = ["/usr/bin/time", "-f", "%M", *ppt.command(*PREDICT.split())]
    result = subprocess.run(command, cwd=ppt.scratch, capture_output=True, text=True, check=True)
    # 32 warps with room for 2^20 registers would take over 500,000 KiB.
    assert int(result.stderr.split()[-1]) < 200_000


def test_a_block_far_into_a_grid_of_empty_ones_is_read(ppt):
    files = pptgpu(30_000, "0 LDG.E R2 R4\n0 EXIT\n")
    files["memory_traces/kernel_1_block_29999.mem"] = "=====\nLDG.E 0x7f0000000000 "
    assert "missing (29999 such files)" in run(ppt, PREDICT + " --granularity 3", files).stderr


def test_only_the_first_unknown_opcodes_are_given_a_line(ppt):
    result = run(ppt, PREDICT, accelsim(f"{16 * n:04x} ffffffff 0 X{n} 0 0" for n in range(10, 99)))
    assert "kernel-1.trace:7: unknown opcode X10," in result.stderr
    assert "kernel-1.trace: unknown opcode X98," in result.stderr


def test_a_text_of_the_code_that_claims_too_much_is_left_out(ppt):
    plain = packed(1, b"k", b"k.cu", 5_000_000)
    files = {**native(), "code.pptcode": b"PPTCODE1" + packed(len(plain)) + frame(plain)}
    result = run(ppt, PREDICT, files)
    assert result.returncode == 0 and "limit of 4,000,000 kernels, statements" in result.stderr
