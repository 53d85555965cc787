import contextlib
import csv
import io
import itertools
import json
import os
import re
import signal
import subprocess
import time
from html.parser import HTMLParser
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "traces_sample"
GRID = [
    *("--config", "V100", "--set", "sm.blocks=2", "--vary", "l2.size=16KiB,64KiB"),
    *("--vary", "sms=1:3:2", "--vary", "dram.bandwidth=10GB/s,900GB/s"),
]


def sweep(ppt, *arguments, **options):
    result = ppt.run("sweep", *arguments, "--csv", "-", **options)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def files_of(ppt, folder, *arguments, **options):
    folder.mkdir(exist_ok=True)
    outputs = [word for kind in ("csv", "json", "html") for word in (f"--{kind}", folder / kind)]
    result = ppt.run("sweep", *arguments, *outputs, **options)
    assert result.returncode == 0, result.stderr
    assert sorted(os.listdir(folder)) == ["csv", "html", "json"]
    return {"summary": result.stdout, **{file.name: file.read_text() for file in folder.iterdir()}}


@pytest.mark.parametrize("app", ["synthetic-accelsim", "synthetic-pptgpu", "softmax"])
@pytest.mark.parametrize("launch", ["isolated", "stream"])
@pytest.mark.parametrize("granularity", [1, 2, 3])
def test_each_point_is_a_single_run(ppt, app, launch, granularity):
    common = ["--app", SAMPLES / app, "--launch", launch, "-g", granularity]
    rows = sweep(ppt, *common, *GRID, "--threads", granularity)
    assert {row["point"] for row in rows} == set("12345678")
    for point in "12345678":
        own = [row for row in rows if row["point"] == point]
        keys = [f"--set={key}={own[0][key]}" for key in ("l2.size", "sms", "dram.bandwidth")]
        single = ppt.run(*common, *GRID[:4], *keys, "--out", ppt.scratch, "--csv", "-")
        expected = list(csv.DictReader(io.StringIO(single.stdout)))
        assert [{column: row[column] for column in expected[0]} for row in own] == expected


@pytest.mark.parametrize("launch", ["isolated", "stream"])
def test_any_number_of_ranks_writes_the_same_files(ppt, tmp_path, launch):
    apps = [SAMPLES / "synthetic-accelsim", SAMPLES / "synthetic-pptgpu"]
    plan = ["--app", *apps, *GRID, "--vary", "l1.size=1KiB,128KiB", "--launch", launch]
    alone = files_of(ppt, tmp_path / "alone", *plan)
    for ranks in (1, 2, 16):
        assert files_of(ppt, tmp_path / str(ranks), *plan, ranks=ranks) == alone


@pytest.mark.parametrize(
    "more", [["--kernel", "2"], ["--launch", "stream"]], ids=["idle", "shared"]
)
def test_more_ranks_than_work_write_the_same_files(ppt, tmp_path, more):
    plan = [
        "--app",
        SAMPLES / "synthetic-accelsim",
        "-c",
        "V100",
        "--vary",
        "clock=1GHz,2GHz",
        *more,
    ]
    assert files_of(ppt, tmp_path / "5", *plan, ranks=5) == files_of(ppt, tmp_path / "1", *plan)


def kill(job):
    """The launcher and its ranks, with no chance to clean up."""
    ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
    for process in [*map(int, ranks), job.pid]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


class Interrupted:
    """A sweep that cannot finish, as its page goes to a pipe with no reader."""

    def __init__(self, ppt, app):
        self.ppt, self.results = ppt, ppt.scratch / "results.csv"
        self.journal = ppt.scratch / "results.csv.journal"
        self.gpu = ppt.scratch / "gpu.yaml"
        self.gpu.write_text("base: V100\nsms: 2\n")
        self.plan = ["--app", app, "--config", self.gpu, "--vary", "clock=1000:1990:10MHz"]

    @contextlib.contextmanager
    def running(self, ranks=0, until=None):
        os.mkfifo(pipe := self.ppt.scratch / "page")
        outputs = ["--csv", self.results, "--html", pipe]
        command = self.ppt.command("sweep", *self.plan, *outputs, ranks=ranks)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as job:
            deadline = time.monotonic() + 120
            while not (until or self.results.exists)() and time.monotonic() < deadline:
                time.sleep(0.002)
            try:
                yield
            finally:
                kill(job)
        self.results.unlink(missing_ok=True)

    def resume(self, ranks=0):
        result = self.ppt.run("sweep", *self.plan, "--csv", self.results, ranks=ranks)
        assert result.returncode == 0, result.stderr
        assert not self.journal.exists()
        assert self.results.read_text() == self.ppt.run("sweep", *self.plan, "--csv", "-").stdout
        done = re.search(r"resuming: (\d+) of 600 rows", result.stderr)
        return int(done[1]) if done else 0, result.stderr


@pytest.fixture
def interrupted(ppt, accelsim_app):
    return Interrupted(ppt, accelsim_app)


def test_a_killed_job_resumes_on_other_ranks(interrupted):
    journal = interrupted.journal
    with interrupted.running(2, lambda: journal.exists() and journal.stat().st_size > 5000):
        pass
    assert interrupted.resume(ranks=3)[0] > 0


def test_a_journal_that_ends_within_a_record_keeps_the_whole_ones(interrupted):
    with interrupted.running():
        second = interrupted.ppt.run("sweep", *interrupted.plan, "--csv", interrupted.results)
        assert second.returncode == 1 and "another process" in second.stderr
    os.truncate(interrupted.journal, interrupted.journal.stat().st_size - 10)
    assert interrupted.resume()[0] == 599


@pytest.mark.parametrize("change", ["trace", "gpu", "option", "report"])
def test_changed_inputs_are_noticed(interrupted, accelsim_app, change):
    with interrupted.running():
        pass
    if change == "trace":
        trace = accelsim_app / "kernel-1.traceg"
        trace.write_text(trace.read_text().replace("FFMA", "DFMA"))
    elif change == "gpu":
        interrupted.gpu.write_text("base: V100\nsms: 3\n")
    elif change == "option":
        interrupted.plan += ["--granularity", "1"]
    else:
        (accelsim_app / "kernel_1_SASS_g2.out").write_text("no input")
    done, said = interrupted.resume()
    assert (done, "has changed" in said) == ((600, False) if change == "report" else (0, True))


def test_a_file_in_the_journals_place_is_left_alone(interrupted):
    interrupted.journal.write_text("my notes")
    result = interrupted.ppt.run("sweep", *interrupted.plan, "--csv", interrupted.results)
    assert (result.returncode, interrupted.journal.read_text()) == (1, "my notes")


def test_two_sweeps_share_a_read_only_folder(ppt, accelsim_app, tmp_path):
    def state():
        return {file: file.stat().st_mtime_ns for file in [accelsim_app, *accelsim_app.iterdir()]}

    accelsim_app.chmod(0o555)
    before = state()
    plans = {tmp_path / f"{n}.csv": ["--app", accelsim_app, *GRID, "-g", n] for n in (2, 3)}
    jobs = [subprocess.Popen(ppt.command("sweep", *p, "--csv", out)) for out, p in plans.items()]
    assert [job.wait(300) for job in jobs] == [0, 0]
    assert state() == before
    for out, plan in plans.items():
        assert out.read_text() == ppt.run("sweep", *plan, "--csv", "-").stdout
    accelsim_app.chmod(0o755)


def test_an_impossible_point_is_a_row_with_its_reason(ppt):
    keys = ["--vary", "l1.size=1KiB,128KiB", "--vary", "sm.threads_per_block=32,1024"]
    rows = sweep(ppt, "--app", SAMPLES / "synthetic-pptgpu", "--config", "V100", *keys)
    assert " ".join(row["point"] + row["id"] for row in rows) == "1 2 31 32 33 41 42 43"
    assert all("shared.size (96 KiB) is more than l1.size" in row["error"] for row in rows[:2])
    assert all("fits no SM" in row["error"] and row["cycles"] == "" for row in rows[2:5])
    assert all(row["error"] == "" and int(row["cycles"]) > 0 for row in rows[5:])


@pytest.mark.parametrize("launch", ["isolated", "stream"])
def test_a_warning_names_its_points_and_kernels(ppt, one_warp_app, launch):
    texture = ["ffffffff 1 R2 TEX 1 R4 0"]
    app = one_warp_app([("plain", []), ("textured", texture), ("textured", texture)])
    plan = ["-c", "V100", "A100", "--vary", "sms=1,2", "--launch", launch, "--json", "-"]
    result = ppt.run("sweep", "--app", app, *plan)
    textures, generation = json.loads(result.stdout)["warnings"]
    assert textures == (
        "the memory traffic of TEX is not modelled"
        f" (kernels 2-3 of points 1-4; the first is {app} on V100, sms=1)"
    )
    assert generation.endswith(f"(kernels 1-3 of points 3-4; the first is {app} on A100, sms=1)")
    assert result.stderr == f"ppt: warning: {textures}\nppt: warning: {generation}\n"


def test_the_warning_about_errors_names_the_point_of_its_example(ppt, accelsim_app):
    result = ppt.run("sweep", "-a", accelsim_app, "-c", "V100", "--vary", "l1.size=128KiB,1KiB")
    assert result.stderr.endswith(f"(point 2: {accelsim_app} on V100, l1.size=1KiB)\n")


def test_a_broken_trace_fails_the_sweep_and_spares_other_kernels(ppt, accelsim_app):
    trace = accelsim_app / "kernel-4.traceg"
    trace.write_text(trace.read_text()[:50_000])
    result = ppt.run("sweep", "--app", accelsim_app, *GRID, "-g", 3, "--csv", "-")
    single = ppt.run("--app", accelsim_app, *GRID[:4], "-g", 3)
    warning, errors = result.stderr.split("\n", 1)
    assert "dram.bandwidth cannot be reached" in warning  # by one SM or three
    assert (result.returncode, errors) == (1, single.stderr)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["id"] for row in rows if row["error"]] == ["4"] * 8 and len(rows) == 48


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("vary: {l2.sise: [1 MiB]}", "plan.yaml:3: l2.sise: unknown key (did you mean 'l2.size'?)"),
        ("vary: {l2.size: [1 MiB, 2]}", "plan.yaml:3: l2.size: found '2', expected a size"),
        ("vary: {isa.fp32.latncy: 4}", "did you mean 'isa.fp32.latency'"),
        ("vary: {sms: [4, 2:8:2]}", "'4' is given twice"),
        ("vary: {sms: 8:4:1}", "expected a range that rises"),
        ("vary: {sms: 1:9}", "expected FIRST:LAST:STEP"),
        ("vary: {sms: []}", "a value is missing"),
        ("vary: {clock: 1GHz:2GHz:1Hz}", "limit of 10,000 values"),
        ("vary: {sms: 1:4000:1, sm.blocks: 1:1000:1}", "4000000 points, more than the limit"),
        ("vary: {sms: 4}\nset: {sms: 8}", "it is varied, and also set at"),
        ("vary: &a {sms: *a}", "alias is within itself"),
        ("points: [{sms: 4}, {sms: 0}]", "sms: found '0', expected 1 to"),
        ("varry: {sms: 4}", "did you mean 'vary'"),
        ("gpus: [A100]", "gpus: given twice"),
        ("kernels: 9", "there is no kernel 9"),
        ("samples: 5", "no key is varied"),
        ("future: 1\nversion: 2", "a later plan needs a later ppt"),
        ("vary: [", "not valid YAML"),
    ],
)
def test_the_whole_plan_is_checked_before_any_work(ppt, tmp_path, plan, message):
    (tmp_path / "plan.yaml").write_text(f"apps: {SAMPLES / 'softmax'}\ngpus: V100\n{plan}\n")
    result = ppt.run("sweep", tmp_path / "plan.yaml", "--csv", tmp_path / "results.csv")
    assert result.returncode == 1 and message in result.stderr, result.stderr
    assert os.listdir(tmp_path) == ["plan.yaml"]


@pytest.mark.parametrize(
    "arguments", ["", "-a x -c A100 --vary sms", "p.yaml --out x", "p.yaml --csv x --json ./x"]
)
def test_bad_usage(ppt, arguments):
    assert ppt.run("sweep", *arguments.split()).returncode == 2


def test_a_dry_run_shows_the_size_and_writes_nothing(ppt, tmp_path):
    app = SAMPLES / "synthetic-accelsim"
    result = ppt.run("sweep", "--app", app, *GRID, "--dry-run", "--csv", tmp_path / "r.csv")
    assert "8 points" in result.stdout and "48 rows, from 24 passes" in result.stdout
    assert os.listdir(tmp_path) == []


def test_a_plan_of_version_1_keeps_its_designs_and_results_their_fields(ppt):
    """The stored results' figures are an older model's, so only their types are held."""
    folder = HERE / "sweep-version-1"
    stored = json.loads((folder / "results.json").read_text())
    fresh = json.loads(ppt.run("sweep", folder / "plan.yaml", "--json", "-").stdout)
    table = sweep(ppt, folder / "plan.yaml")
    assert all(
        fresh[field] == stored[field] for field in ("schema", "keys", "launch", "granularity")
    )
    for old, new, cells in zip(stored["rows"], fresh["rows"], table, strict=True):
        columns = list(old)
        for column in [*columns[: columns.index("error")], "id", "name"]:
            assert new[column] == old[column]
        assert all(type(new[column]) is type(old[column]) for column in columns)
        assert list(cells) == list(new)
        for column, value in new.items():
            read = json.loads if isinstance(value, bool) else type(value)
            assert (read(cells[column]) if cells[column] else None) == value


def test_the_command_line_takes_the_place_of_the_plans_words(ppt):
    more = ["--vary", "l2.size=2MiB", "--set", "sms=3", "--config", "A100", "--kernel", "2"]
    rows = sweep(ppt, HERE / "sweep-version-1/plan.yaml", *more)
    assert {(row["gpu"], row["l2.size"], row["id"]) for row in rows} == {
        ("A100", "2MiB", id) for id in ("2", "")
    }
    assert "sms" not in rows[0]


def test_a_sample_is_distinct_cells_that_the_seed_chooses(ppt):
    def cells(*more):
        keys = ["--vary", "clock=1000:1090:10MHz", "--vary", "dram.latency=10:100:10ns"]
        rows = sweep(ppt, "-a", SAMPLES / "synthetic-pptgpu", "-c", "V100", "-k", 1, *keys, *more)
        return [(row["clock"], row["dram.latency"]) for row in rows]

    sample = cells("--samples", 60)
    assert len(set(sample)) == 60 and set(sample) < set(cells())
    assert sample == cells("--samples", 60, "--seed", 1) != cells("--samples", 60, "--seed", 2)
    assert cells("--samples", 500) == cells()


def test_the_summary_names_the_best_design_and_each_keys_effect(ppt):
    # With all durations in cycles and all bandwidths per cycle, time is inverse to the clock.
    per_cycle = ["dram.latency=100cycles", "dram.bandwidth=600B/cycle", "launch.isolated=9cycles"]
    plan = [word for setting in per_cycle for word in ("--set", setting)]
    plan += ["--vary", "host.latency=1us,2us", "--vary", "clock=1GHz,4GHz,2GHz"]
    text = ppt.run("sweep", "-a", SAMPLES / "synthetic-pptgpu", "-c", "V100", *plan).stdout
    assert re.search(r"time \(us\)\nV100 +1us +4GHz ", text), text
    assert re.search(r"speed-up\nclock +1GHz +4GHz +4.000\nhost.latency +- +- +1.000\n", text), text


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_a_samples_heat_maps_never_show_slower_dram_as_faster(ppt):
    keys = [
        "dram.bandwidth=1GB/s:16GB/s:x2",
        "clock=250MHz:4000MHz:x2",
        "dram.latency=100ns:1600ns:x2",
    ]
    plan = [*(f"--vary={key}" for key in keys), "--samples", 40, "--html", "-"]
    page = ppt.run("sweep", "-a", SAMPLES / "synthetic-pptgpu", "-c", "V100", *plan).stdout
    maps = [one for one in page.split("<figure") if "<rect" in one]
    assert len(maps) == 3
    for markup in maps:
        columns, rows = re.search(r"([\w.]+) by ([\w.]+)", markup).groups()
        cells = re.findall(r'<rect x="(.+?)" y="(.+?)".*\n<text.*?>(.+?)<', markup)
        times = {(float(x), -float(y)): float(text) for x, y, text in cells}
        assert len(times) > 15
        for (place, own), (other, others) in itertools.permutations(times.items(), 2):
            for axis, key in enumerate((columns, rows)):
                if place[axis] < other[axis] and place[1 - axis] == other[1 - axis]:
                    assert own <= others if key == "dram.latency" else own >= others


def test_names_stay_text_in_a_spreadsheet_and_a_page(ppt, accelsim_app, tmp_path):
    name, folder = '=SUM(1,2)&"x",<b>', "@<script>,'a'"
    trace = accelsim_app / "kernel-1.traceg"
    trace.write_text(trace.read_text().replace("saxpy", name))
    accelsim_app.rename(tmp_path / folder)
    files = files_of(ppt, tmp_path / "out", "--app", folder, *GRID, cwd=tmp_path)
    row = next(csv.DictReader(io.StringIO(files["csv"])))
    assert (row["name"], row["app"]) == ("'" + name, "'" + folder)
    assert json.loads(files["json"])["rows"][0]["name"] == name
    page = Page(files["html"])
    assert folder in page.text and "script" not in page.tags
    assert not page.attributes & {"src", "href"} and "url(" not in page.text
    assert page.tags.count("svg") == 3 + 1 + 3 + 3  # fronts, stacks, curves and heat maps
    assert page.tags.count("rect") == 3 * 4
