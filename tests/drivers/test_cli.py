import csv
import io
import json
import lzma
import os
import pty
import re
import resource
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


@pytest.mark.parametrize("slash", ["", "/"])
@pytest.mark.parametrize("isa", ["sass", "ptx"])
def test_reports_and_nothing_else_appear_in_the_app_folder(ppt, pptgpu_app, slash, isa):
    before = names_in(pptgpu_app)
    result = ppt.run("--app", f"{pptgpu_app}{slash}", f"--{isa}", "--config", "titanv")
    assert (result.returncode, result.stderr) == (0, "")
    assert names_in(pptgpu_app) - before == {f"kernel_{n}_{isa.upper()}_g2.out" for n in (1, 2, 3)}
    assert "stencil" in result.stdout


def test_with_out_the_app_folder_is_only_read(ppt, pptgpu_app):
    pptgpu_app.chmod(0o555)
    before = (names_in(pptgpu_app), pptgpu_app.stat().st_mtime_ns)
    assert len(ppt.kernels(pptgpu_app)) == 3
    assert (names_in(pptgpu_app), pptgpu_app.stat().st_mtime_ns) == before


def test_runs_at_once_on_one_folder_leave_whole_reports(ppt, pptgpu_app):
    before = names_in(pptgpu_app)
    command = ppt.command("predict", "--app", pptgpu_app, "--config", "V100")
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [run.wait() for run in runs] == [0] * 6
    reports = names_in(pptgpu_app) - before
    assert len(reports) == 3
    assert all((pptgpu_app / name).read_text().endswith("Nsight Compute\n") for name in reports)


def test_a_report_that_cannot_be_written_whole_leaves_the_old_one(ppt, pptgpu_app):
    (pptgpu_app / "kernel_1_SASS_g2.out").write_text("old")
    before = names_in(pptgpu_app)
    result = ppt.run(
        *("--app", pptgpu_app, "--config", "V100"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert result.returncode == 1
    assert "kernel_1_SASS_g2.out: cannot write" in result.stderr
    assert names_in(pptgpu_app) == before
    assert (pptgpu_app / "kernel_1_SASS_g2.out").read_text() == "old"


def test_json_has_the_promised_fields(ppt, accelsim_app):
    report = ppt.predict(accelsim_app, "--kernel", "1,3-4", "--set", "clock=1 GHz")
    kernels = report.pop("kernels")
    assert report == {
        "schema": 1,
        "gpu": "TITANV",
        "clock_mhz": 1000,
        "isa": "SASS",
        "granularity": 2,
        "launch": "isolated",
        "elapsed_us": pytest.approx(sum(kernel["time_us"] for kernel in kernels)),
        "warnings": [],
        "failures": [],
        "transfers": [],
        "advice": [],
    }
    assert [kernel["id"] for kernel in kernels] == [1, 3, 4]
    saxpy = kernels[0]  # 2048 elements: 64 warps of 11 instructions
    assert (saxpy["warp_instructions"], saxpy["thread_instructions"]) == (704, 704 * 32)
    assert sum(saxpy["cycle_stack"].values()) == saxpy["cycles"]
    assert saxpy["time_us"] == saxpy["cycles"] / 1000
    assert saxpy["bottleneck"] in saxpy["cycle_stack"]
    assert saxpy["gap_us"] is None
    assert 0 < saxpy["occupancy"].pop("achieved") <= 8 / 64
    assert saxpy["occupancy"] == {"blocks_per_sm": 8, "theoretical": 1, "limiter": "warps"}
    expected = {
        "read_requests": 128,
        "write_requests": 64,
        "read_sectors": 512,
        "write_sectors": 256,
        "l1_hit_rate": 0,
        "l2_hit_rate": 1 / 3,
        "l2_read_sectors": 512,
        "l2_write_sectors": 256,
        "dram_read_sectors": 512,
        "dram_write_sectors": 0,
    }
    assert {key: saxpy["memory"][key] for key in expected} == expected


def test_csv_holds_the_json_values_under_dotted_names(ppt, pptgpu_app):
    result = ppt.run("--app", pptgpu_app, "--config", "TITANV", "--csv", "-")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    for row, kernel in zip(rows, ppt.kernels(pptgpu_app), strict=True):
        assert row["name"] == kernel["name"]
        assert int(row["cycle_stack.launch"]) == kernel["cycle_stack"]["launch"]
        assert float(row["memory.l1_hit_rate"]) == kernel["memory"]["l1_hit_rate"]
        assert (row["memory.bank_conflicts"], kernel["memory"]["bank_conflicts"]) == ("", None)


def test_both_formats_of_one_kernel_predict_alike(ppt, pptgpu_app, accelsim_app):
    for one, other in zip(ppt.kernels(pptgpu_app), ppt.kernels(accelsim_app)[:3], strict=True):
        assert one["warp_instructions"] == other["warp_instructions"]
        assert one["memory"]["dram_read_sectors"] == other["memory"]["dram_read_sectors"]
        assert one["cycles"] == pytest.approx(other["cycles"], rel=0.1)


def test_several_gpus_stand_side_by_side_and_files_use_the_first(ppt, pptgpu_app, tmp_path):
    gpus = ("--config", "V100", "--config", "A100")
    result = ppt.run("--app", pptgpu_app, *gpus, "--json", tmp_path / "out.json")
    total = sum(kernel["time_us"] for kernel in ppt.kernels(pptgpu_app, gpu="A100"))
    assert "A100 (us)" in result.stdout
    assert f"{total:.2f}\n" in result.stdout
    assert json.loads((tmp_path / "out.json").read_text())["gpu"] == "V100"
    assert "GPU: V100" in (pptgpu_app / "kernel_1_SASS_g2.out").read_text()


def test_xz_reads_as_plain_and_a_cut_one_is_an_error(ppt, accelsim_app):
    expected = ppt.kernels(accelsim_app)
    plain = accelsim_app / "kernel-4.traceg"
    packed = lzma.compress(plain.read_bytes())
    plain.unlink()
    (accelsim_app / "kernel-4.traceg.xz").write_bytes(packed)
    assert ppt.kernels(accelsim_app) == expected
    (accelsim_app / "kernel-4.traceg.xz").write_bytes(packed[:-20])
    result = ppt.run("--app", accelsim_app, "--config", "V100")
    assert result.returncode == 1
    assert "kernel-4.traceg.xz: cannot decompress" in result.stderr


def test_one_bad_kernel_gets_one_message_and_the_others_their_reports(ppt, pptgpu_app):
    (pptgpu_app / "sass_traces/kernel_2.sass").write_text("0 MOV R1 \n0 ??? \n")
    result = ppt.run("--app", pptgpu_app, "--config", "V100")
    assert result.returncode == 1
    [message] = result.stderr.splitlines()
    assert "kernel_2.sass:2: found '???', expected an opcode" in message
    reports = sorted(path.name for path in pptgpu_app.glob("*.out"))
    assert reports == ["kernel_1_SASS_g2.out", "kernel_3_SASS_g2.out"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--granularity 4", 2, "--granularity: found '4', expected 1 to 3"),
        ("--kernel 3-1", 2, "--kernel: found '3-1'"),
        ("--launch fast", 2, "expected isolated or stream"),
        ("--threads 0", 2, "--threads: found '0'"),
        ("--sass --ptx", 2, "not both"),
        ("--json - --csv -", 2, "a file each"),
        ("--set sms", 2, "expected KEY=VALUE"),
        ("--frobnicate", 2, "--frobnicate"),
        ("stray", 2, "unexpected 'stray'"),
        ("--ptx", 1, "hold SASS only"),
        ("--kernel 9", 1, "there is no kernel 9"),
        ("--set l2.size=4", 1, "--set: l2.size: found '4', expected a size with a unit"),
        ("--config H10O", 1, "did you mean 'H100'?"),
        ("--json no/such/folder.json", 1, "folder.json: cannot write"),
    ],
)
def test_bad_usage_and_bad_input_have_their_own_status(
    ppt, accelsim_app, arguments, status, message
):
    result = ppt.run("--app", accelsim_app, "--config", "V100", *arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    [line] = result.stderr.splitlines()
    assert message in line


def test_configs_lists_the_gpus_and_prints_one_that_predicts_the_same(ppt, pptgpu_app, tmp_path):
    listed = {line.split()[0] for line in ppt.run("configs").stdout.splitlines()[1:]}
    assert listed == {path.stem for path in (ROOT / "hardware_configs").glob("*.yaml")}
    (tmp_path / "mine.yaml").write_text(ppt.run("configs", "rtx4090", "--set", "sms=3").stdout)
    mine = ppt.kernels(pptgpu_app, gpu=tmp_path / "mine.yaml")
    assert mine == ppt.kernels(pptgpu_app, "--set", "sms=3", gpu="RTX4090")


def test_long_work_shows_a_bar_on_a_terminal(ppt, accelsim_app):
    # More work than any machine does before the bar is due; it is stopped once the bar shows.
    (accelsim_app / "kernelslist.g").write_text("kernel-4.traceg\n" * 20_000)
    terminal, device = pty.openpty()
    command = ppt.command("--app", accelsim_app, "--config", "V100", "--json", "-")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=device) as run:
        os.close(device)
        shown = os.read(terminal, 200)
        run.kill()
    assert shown.startswith(b"\r[")
    assert b"s left" in shown


def test_the_samples_are_what_their_script_writes(tmp_path):
    subprocess.run([sys.executable, ROOT / "validation/make_samples.py", tmp_path], check=True)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files
    for path in files:
        assert (ROOT / "traces_sample" / path.relative_to(tmp_path)).read_text() == path.read_text()


@pytest.mark.parametrize(
    ("command", "own", "others"),
    [
        ("run", "--sample", "--vary"),
        ("predict", "--app", "--sample"),
        ("diff", "--fail-above", "--config"),
        ("tune", "--where", "--json"),
        ("sweep", "--baseline", "--timeline"),
        ("compare", "--measured", "--fit"),
        ("calibrate", "--fit", "--csv"),
        ("count", "--app", "--granularity"),
    ],
)
def test_a_commands_help_lists_the_options_that_it_takes(ppt, command, own, others):
    result = ppt.run(command, "--help")
    assert result.returncode == 0 and result.stdout.startswith(f"ppt {command}: ")
    options = result.stdout.split("Options:")[1].split("Example:")[0]
    assert own in options and others not in options
    assert (ROOT / result.stdout.split()[-1].rstrip(".")).is_file()


def test_csv_with_nsight_computes_names_reads_back_as_its_export(ppt, accelsim_app):
    export = ppt.scratch / "ncu.csv"
    kernels = ppt.kernels(accelsim_app, "--csv", export, "--csv-names", "ncu")
    units, *rows = csv.DictReader(io.StringIO(export.read_text()))
    assert units["gpu__time_duration.sum"] == "ns"
    times = [float(row["gpu__time_duration.sum"]) / 1e3 for row in rows]
    assert times == pytest.approx([kernel["time_us"] for kernel in kernels])
    result = ppt.run("compare", "--app", accelsim_app, "-c", "TITANV", "--measured", export)
    assert "warp_instructions" in result.stdout
    assert set(re.findall(r"([\d.]+)(?:%| pt)$", result.stdout, re.M)) == {"0.0"}


def test_a_kernels_rates_are_its_work_over_its_time(ppt, accelsim_app):
    (saxpy,) = ppt.kernels(accelsim_app, "-k", 1)
    assert saxpy["flops"] == 2 * saxpy["memory"]["write_sectors"] * 32 // 4
    # A TITAN V has 80 SMs of 64 lanes, and a multiply-add is two operations.
    peak_per_us = 80 * 64 * 2 * saxpy["clock_mhz"]
    share = saxpy["flops"] / saxpy["time_us"] / peak_per_us
    assert saxpy["share_of_peak"]["arithmetic"] == pytest.approx(share)
