"""The cases of each program in workloads/, and how one is measured."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring import nsight, table, tracer
from measuring.table import Row
from measuring.toolkit import Toolkit

FOLDER = Path(__file__).resolve().parent.parent / "workloads"
TIMED_LAUNCHES = 200
PROFILED_LAUNCHES = 3
MI = 1 << 20


def cases(sizes: Sequence[int], *variants: str) -> list[str]:
    return [f"n={n} {variant}".strip() for variant in variants or [""] for n in sizes]


CASES = {
    "saxpy": cases([655360, 6553600, 26214400]),
    "stencil": cases([512, 1024, 2048, 4096]),
    "matmul": cases([128, 256, 512]) + cases([256, 1024], "unroll=8"),
    "gather": cases([327680], "table=16384") + cases([MI, 4 * MI, 16 * MI]),
    "vector_add": cases([65536, 2 * MI, 32 * MI]),
    "distance": cases([MI, 8 * MI]),
    "walsh": cases([MI, 32 * MI], "stride=1", "stride=65536"),
    "transpose": cases([1024, 4096], "pad=0", "pad=1"),
    "matmul_tiled": cases([256, 1024, 2048], "tile=32") + cases([256, 1024], "tile=16"),
    "matmul_wmma": cases([256, 1024, 2048]),
    "reduction": cases([MI, 16 * MI], "variant=halving", "variant=doubling"),
    "strided_stream": cases(
        [MI // 4, 4 * MI], "read_stride=2", "read_stride=16", "write_stride=2", "write_stride=8"
    ),
    "axpy": cases([MI, 4 * MI, 16 * MI], "variant=cyclic", "variant=block"),
    "fma_chain": cases([4096, MI], "steps=4096 type=float", "steps=1024 type=double"),
    "convolution": cases([512, 2048], "rows=1", "rows=4"),
    "relu": cases(
        [MI, 16 * MI], "variant=naive", "variant=f16x2", "variant=unpacked", "variant=packed"
    ),
    "histogram": cases(
        [MI, 8 * MI],
        "bins=256 variant=global",
        "bins=65536 variant=global",
        "bins=256 variant=shared",
    ),
    "spmv": cases([65536, MI], "band=1024", f"band={MI}"),
    "mandelbrot": cases([512, 2048], "limit=256"),
    "local_table": cases([16384, MI], "steps=64"),
    "scan": cases([MI, 16 * MI]),
    "2mm": cases([256, 1024]),
    "bfs": cases([65536, MI]),
    "nbody": cases([4096, 65536]),
    "softmax": cases([1024, 16384], "columns=1024"),
}
PIPELINE_CASES = {
    "matmul_wgmma": cases([512, 1024, 2048, 4096]),
    "matmul_cluster": cases([512, 1024, 2048, 4096], "blocks=6", "blocks=128"),
    "attention": cases([1024, 4096], "heads=8 causal=0", "heads=8 causal=1"),
}
# A median over their launches would describe none of them, so only the whole is timed.
SEVERAL_LAUNCHES = {"scan", "2mm", "bfs"}


def printed_values(output: str) -> Row:
    return dict(line.split("=", 1) for line in output.splitlines() if "=" in line)


def measure_case(toolkit: Toolkit, source: Path, parameters: str) -> Row:
    """Three runs: by itself for events, traced for the kernel's own time, and profiled."""
    command = [str(toolkit.build(source)), *parameters.split()]
    timed = [*command, f"launches={TIMED_LAUNCHES}"]
    row = {"workload": source.stem, "parameters": parameters, **printed_values(toolkit.run(timed))}
    if source.stem in SEVERAL_LAUNCHES:
        return row
    with toolkit.attempt(f"tracing {source.stem} {parameters}"):
        _, samples = tracer.trace(toolkit, timed)
        row.update(table.medians(samples[-TIMED_LAUNCHES:]))
    with toolkit.attempt(f"profiling {source.stem} {parameters}"):
        _, samples = nsight.profile(
            toolkit, [*command, "launches=1"], list(nsight.METRICS), limit=PROFILED_LAUNCHES
        )
        row.update(table.medians(samples))
    return row


def measure(toolkit: Toolkit, sources: Sequence[Path]) -> Iterator[Row]:
    for source in sources:
        for parameters in (CASES | PIPELINE_CASES)[source.stem]:
            with toolkit.attempt(f"{source.stem} {parameters}"):
                yield measure_case(toolkit, source, parameters)
