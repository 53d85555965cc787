"""What a sweep says of whole designs: baselines, conditions, formulas, searches and figures."""

import csv
import io
import json
import math
import os
import re
import resource
import shlex
import shutil
from collections import Counter
from xml.etree import ElementTree

import pytest
from conftest import ROOT

SAMPLES = ROOT / "traces_sample"
APPS = [SAMPLES / "synthetic-accelsim", SAMPLES / "synthetic-pptgpu"]
GRID = ["--app", *APPS, "-c", "V100", "--vary", "sms=1,2,80", "--vary", "clock=1GHz,2GHz"]
LARGE = [
    *GRID[:5],
    "--vary=sms=1:8:1",
    "--vary=clock=0.5:2:0.1GHz",
    "--vary=l2.latency=50:200:50cycles",
]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def table(ppt, flag, *arguments, **options):
    result = ppt.run("sweep", *arguments, flag, "-", **options)
    assert result.returncode == 0, result.stderr
    return rows_of(result.stdout)


def designs(ppt, *arguments, **options):
    return table(ppt, "--designs", *arguments, **options)


def totals(ppt, gpu, *assignments):
    """The time and the energy of each application."""
    by_app = [ppt.kernels(app, *(f"--set={one}" for one in assignments), gpu=gpu) for app in APPS]
    return [
        [sum(k[field] for k in kernels) for kernels in by_app] for field in ("time_us", "energy_j")
    ]


def test_a_designs_figures_are_geometric_means_of_single_runs(ppt):
    row = designs(ppt, *GRID, "--baseline", "a100")[3]
    assert (row["design"], row["sms"], row["clock.mhz"]) == ("4", "2", "2000")
    times, energies = totals(ppt, "V100", "sms=2", "clock=2GHz")
    base_times, base_energies = totals(ppt, "A100")
    time, energy, base_time, base_energy = (
        math.sqrt(a * b) for a, b in (times, energies, base_times, base_energies)
    )
    base_area = float(designs(ppt, *GRID[:3], "-c", "A100")[0]["area_mm2"])
    expected = {
        "time_us": time,
        "speedup": base_time / time,
        "energy_j": energy,
        "power_w": energy / time * 1e6,
        "peak_power_w": max(e / t * 1e6 for e, t in zip(energies, times, strict=True)),
        "performance_per_watt": base_energy / energy,
        "performance_per_area": base_time / time * base_area / float(row["area_mm2"]),
        f"speedup.{APPS[1]}": base_times[1] / times[1],
    }
    assert {column: float(row[column]) for column in expected} == pytest.approx(expected)


def test_the_baseline_is_the_first_gpu_without_the_plans_changes(ppt):
    rows = designs(ppt, *GRID[:5], "--vary=sms=2,80")
    assert float(rows[0]["speedup"]) < 1 == float(rows[1]["speedup"])
    assert float(designs(ppt, *GRID[:5], "--set=clock=500MHz")[0]["speedup"]) < 0.6


@pytest.mark.parametrize(
    ("condition", "column"),
    [
        ("area <= {} mm2", "area_mm2"),
        ("power <= {} W", "power_w"),
        ("speedup <= {}", "speedup"),
        ("time_us <= {}", "time_us"),
    ],
)
def test_designs_that_a_condition_rules_out_are_in_no_table(ppt, condition, column):
    grid = [*GRID[:5], "--vary=sms=80,2,1", GRID[-2], GRID[-1]]
    whole = designs(ppt, *grid)
    most = sorted(float(row[column]) for row in whole)[3]
    kept = [row for row in whole if float(row[column]) <= most]
    where = ["--where", condition.format(most)]
    assert [(row["design"], row[column]) for row in designs(ppt, *grid, *where)] == [
        (row["design"], row[column]) for row in kept
    ]
    rows = json.loads(ppt.run("sweep", *grid, *where, "--json", "-").stdout)["rows"]
    assert {(str(row["sms"]), row["clock"]) for row in rows} == {
        (row["sms"], row["clock"]) for row in kept
    }
    assert "; 2 designs ruled out" in ppt.run("sweep", *grid, *where).stdout


@pytest.mark.parametrize("more", [[], ["--search=3"]])
def test_a_budget_that_nothing_meets_is_said(ppt, tmp_path, more):
    files = ["--designs=-", "--html", tmp_path / "page", "--figures", tmp_path / "figures"]
    result = ppt.run("sweep", *GRID, *more, "--where=area < 1 mm2", *files)
    assert (result.returncode, rows_of(result.stdout)) == (0, [])
    assert "meets the conditions" in result.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--where=area <= 800", "found a number with no unit, expected an amount in mm2"),
        ("--where=power <= 700 mm2", "expected an amount in W"),
        ("--where=area", "expected a comparison"),
        ("--where=__import__('os') < 1", "expected a comparison"),
        ("--where=l2.sizes < 1 MiB", "did you mean 'l2.size'"),
        (
            "--set=l2.bandwidth=sms * 35",
            "found a number with no unit, expected an amount in B/cycle",
        ),
        ("--set=l2.size=area * 1 KiB", "unknown name 'area'"),
        ("--baseline=H10", "H100"),
        ("--samples=2 --search=2", "not both"),
    ],
)
def test_a_wrong_study_is_refused_before_any_work(ppt, tmp_path, option, message):
    options = option.split() if "search" in option else [option]
    result = ppt.run("sweep", *GRID, *options, "--dry-run", "--designs", tmp_path / "designs")
    assert result.returncode == 1 and message in result.stderr, result.stderr
    assert not os.listdir(tmp_path)


def test_a_derived_key_follows_those_that_it_names(ppt):
    formulas = [
        "--set=dram.bandwidth=l2.bandwidth * clock / 2",
        "--set=l2.bandwidth=sms * 3 B/cycle",
    ]
    row = designs(ppt, *GRID, *formulas)[3]
    assert (row["l2.bandwidth"], row["dram.bandwidth"]) == ("6 B/cycle", "6 GB/s")
    times, _ = totals(
        ppt, "V100", "sms=2", "clock=2GHz", "l2.bandwidth=6B/cycle", "dram.bandwidth=6GB/s"
    )
    assert float(row["time_us"]) == pytest.approx(math.sqrt(math.prod(times)))
    circle = ppt.run("sweep", *GRID, formulas[0], "--set=l2.bandwidth=dram.bandwidth")
    assert circle.returncode == 1 and "in a circle" in circle.stderr


def test_a_formula_can_mend_a_clash_between_keys(ppt):
    plan = [*GRID[:3], "-c", "A100", "--vary=l2.latency=100cycles,900cycles"]
    assert [bool(row["time_us"]) for row in designs(ppt, *plan)] == [True, False]
    assert all(row["time_us"] for row in designs(ppt, *plan, "--set=l2.far_latency=l2.latency * 2"))


@pytest.mark.parametrize("launch", ["isolated", "stream"])
def test_a_search_gives_rows_of_the_whole_sweep_on_any_ranks(ppt, launch):
    plan = [*LARGE, "--launch", launch, "--where=sms != 3", "--where=clock < 1.8 GHz"]
    found = designs(ppt, *plan, "--search=24")
    assert len(found) == 24
    assert designs(ppt, *plan, "--search=24", ranks=3) == found
    assert designs(ppt, *plan, "--search=24", "--seed=2") != found
    for row in found[-2:]:
        keys = [f"--vary={key}={row[key]}" for key in ("sms", "clock", "l2.latency")]
        assert designs(ppt, *GRID[:5], "--launch", launch, *keys)[0]["time_us"] == row["time_us"]


def test_a_search_takes_a_grid_beyond_the_limit_on_points(ppt):
    keys = [f"--vary={key}.latency=1:1000:1ns" for key in ("dram", "host", "tma", "cluster")]
    result = ppt.run("sweep", *GRID[:5], *keys, "--search=8")
    assert "on 8 designs, which a search chose of 1e+12" in result.stdout, result.stderr


@pytest.mark.parametrize("changed", [False, True])
def test_a_search_resumes_unless_any_application_has_changed(ppt, accelsim_app, tmp_path, changed):
    plan = ["--app", accelsim_app, APPS[1], *LARGE[3:], "--search=40"]
    output = tmp_path / "designs.csv"

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    assert ppt.run("sweep", *plan, "--designs", output, preexec_fn=limit_files).returncode == 1
    if changed:
        os.utime(accelsim_app / "kernel-1.traceg", (1, 1))
    result = ppt.run("sweep", *plan, "--designs", output)
    assert ("resuming" in result.stderr, "not used" in result.stderr) == (not changed, changed)
    assert rows_of(output.read_text()) == designs(ppt, *plan)


def test_the_figures_are_svg_files_and_the_page_names_bottlenecks(ppt, tmp_path):
    page = ppt.run("sweep", *GRID, "--baseline=A100", "--figures", tmp_path, "--html=-").stdout
    texts = {}
    for file in tmp_path.iterdir():
        root = ElementTree.parse(file).getroot()
        assert root.tag == "{http://www.w3.org/2000/svg}svg"
        texts[file.stem] = set(root.itertext())
    assert sorted(texts) == ["front-area", "front-energy", "front-power", "stacks-1", "stacks-2"]
    assert {"area (mm²)", "speed-up over A100, geometric mean", "A100"} <= texts["front-area"]
    assert {"sms / clock", "80 / 2GHz", "launch"} <= texts["stacks-1"]
    kernels = ppt.kernels(APPS[0], "--set=sms=80", "--set=clock=2GHz", gpu="V100")
    limited = Counter()
    for kernel in kernels:
        limited[kernel["bottleneck"]] += kernel["time_us"]
    cause, time = limited.most_common(1)[0]
    assert f"<td>80</td>\n<td>2GHz</td>\n<td>{cause} ({time / limited.total():.0%})</td>" in page


def test_a_formula_waits_for_the_derived_units_that_scale_what_it_names(ppt):
    plan = [*GRID[:2], "-c", "H100", "--set=dram.bandwidth=l2.bandwidth/2"]
    plan += ["--set=isa.fp64.latency=isa.fp64.latency * 2", "--vary=gpcs=3,4"]
    rows = designs(ppt, *plan, "--set=l2.slices=40 / (gpcs - 2.25) * 1.75")
    assert [row["dram.bandwidth"] for row in rows] == ["", "2017.5 GB/s"]  # 8070 GB/s for 80
    assert rows[1]["isa.fp64.latency"] == "16"


def test_a_varied_unit_scales_a_plans_gpu_as_it_does_a_file(ppt, tmp_path):
    (tmp_path / "wide.yaml").write_text("base: H100\nsms: 144\n")
    plan = tmp_path / "plan.yaml"
    plan.write_text("gpus: [wide.yaml, {name: own, base: H100, sms: 144}]\nvary: {gpcs: [4, 8]}\n")
    areas = [float(row["area_mm2"]) for row in designs(ppt, plan, "--app", APPS[1])]
    assert areas[:2] == areas[2:] and areas[0] < areas[1]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_search_finds_the_few_designs_under_a_tight_budget(ppt, seed):
    keys = ["--vary=gpcs=2:20:1", "--vary=l2.slices=10:100:2", "--vary=dram.channels=10:160:2"]
    search = ["--where=area <= 270 mm2", "--search=8", f"--seed={seed}"]
    assert len(designs(ppt, "--app", APPS[1], "-c", "H100", *keys, *search)) == 8


def test_a_typo_is_found_even_if_the_first_design_is_impossible(ppt):
    result = ppt.run("sweep", *GRID, "--vary=l1.size=1KiB,128KiB", "--where=aera < 1 mm2")
    assert result.returncode == 1 and "unknown name 'aera'" in result.stderr


def test_the_baselines_warnings_are_given(ppt):
    assert (
        "warning: the baseline: the trace is of Volta"
        in ppt.run("sweep", *GRID, "--baseline=H100").stderr
    )


def test_only_ppts_own_outdated_figures_are_removed(ppt, tmp_path):
    ppt.run("sweep", *GRID, "--figures", tmp_path)
    shutil.copy(tmp_path / "front-area.svg", tmp_path / "kept.svg")
    (tmp_path / "stacks-3.svg").write_text("<svg/>")
    ppt.run("sweep", *GRID, "--figures", tmp_path, "--where=area < 1 mm2")
    assert sorted(os.listdir(tmp_path)) == ["kept.svg", "stacks-3.svg"]


READS_ITS_GRID = r"""
#include <cstdio>
__global__ void nothing() {}
int main(int, char** argv) {
  int blocks = 0;
  if (fscanf(fopen(argv[1] + 7, "r"), "%d", &blocks) == 1) nothing<<<blocks, 32>>>();
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize("blocks", ["4", "9"])
def test_a_resumed_sweep_keeps_results_only_for_the_same_trace(ppt, cuda, tmp_path, blocks):
    plan, mesh, output = (tmp_path / name for name in ("plan.yaml", "mesh", "out.csv"))
    plan.write_text(f"apps: [{{run: [{cuda.compile(READS_ITS_GRID)}, --grid=mesh]}}]\ngpus: A100\n")
    mesh.write_text("4")
    assert "another file" in ppt.run("sweep", plan, "--designs", mesh).stderr
    assert ppt.run("sweep", plan, "--csv", output, "--json=/dev/full").returncode == 1
    mesh.write_text(blocks)
    assert ("resuming" in ppt.run("sweep", plan, "--csv", output).stderr) == (blocks == "4")
    assert rows_of(output.read_text())[0]["blocks"] == blocks


COUNTS_ITS_RUNS = r"""
#include <cstdio>
__global__ void fill(float* x) { x[blockIdx.x * 256 + threadIdx.x] = 1; }
int main(int argc, char** argv) {
  float* x;
  cudaMalloc(&x, 1 << 16);
  fill<<<64, 256>>>(x);
  fputs("ran\n", fopen(argv[1], "a"));
  puts("output");
  return cudaDeviceSynchronize() + argc - 2;
}
"""


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_plans_program_is_traced_once_in_the_plans_folder(ppt, cuda, tmp_path, ranks):
    folder = tmp_path / "study"
    folder.mkdir()
    shutil.copy(cuda.compile(COUNTS_ITS_RUNS), folder / "fill")
    plan = folder / "plan.yaml"
    plan.write_text("apps: [{run: [./fill, run log]}]\ngpus: A100\nvary: {sms: [1, 4]}\n")
    assert "have not been run" in ppt.run("sweep", plan, "--dry-run").stdout
    rows = table(ppt, "--csv", plan, ranks=ranks, cwd=tmp_path)
    assert (folder / "run log").read_text() == "ran\n" and os.listdir(tmp_path) == ["study"]
    assert rows[0]["app"] == "./fill run log"
    traced = table(ppt, "--csv", plan, "--app", cuda.trace(COUNTS_ITS_RUNS, tmp_path / "log"))
    assert [row["cycles"] for row in rows] == [row["cycles"] for row in traced]

    plan.write_text(plan.read_text().replace("run log", "log, fail"))
    result = ppt.run("sweep", plan, "--csv", folder / "out.csv", ranks=ranks)
    assert result.returncode != 0 and "left no whole trace" in result.stderr
    assert sorted(os.listdir(folder)) == ["fill", "log", "plan.yaml", "run log"]


@pytest.mark.usefixtures("cuda")
def test_the_manuals_study_runs_and_prints_what_it_shows(ppt, tmp_path):
    text = re.search(r"(?s)## A study.*?\n## ", (ROOT / "docs/sweeps.md").read_text())[0]
    for folder in ("examples", "validation"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    assert (
        re.search(r"(?s)```yaml\n(.+?)```", text)[1]
        == (ROOT / "examples/study/plan.yaml").read_text()
    )
    printed = ""
    for ranks, line in re.findall(r"^    (?:mpiexec -n (\d) )?ppt (.+)", text, re.M):
        result = ppt.run(*shlex.split(line), ranks=int(ranks or 0), cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        printed += result.stdout
    # Another release of nvcc may move the last digits.
    shown = re.search(r"(?s)```text\n(.+?)```", text)[1].split()
    for word, own in zip(
        shown, printed[printed.rindex(" ".join(shown[:4])) :].split(), strict=False
    ):
        assert word == own or float(word) == pytest.approx(float(own), rel=0.05)
    assert ElementTree.parse(tmp_path / "figures/front-area.svg").getroot().tag.endswith("svg")
