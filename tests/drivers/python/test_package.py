import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BUILT = Path(os.environ.get("PPT_PROGRAM", ROOT / "build/bin/ppt")).parents[1] / "python"
APP = ROOT / "traces_sample/synthetic-accelsim"

sys.path.insert(0, str(BUILT))
package = pytest.importorskip("ppt._native") and sys.modules["ppt"]
np = pytest.importorskip("numpy")

AXPY = """
.version 7.0
.target sm_75
.address_size 64
.visible .entry axpy(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) {
  .reg .pred %p; .reg .b32 %r<5>; .reg .f32 %f<3>; .reg .b64 %d<3>;
  ld.param.u32 %r0, [n]; ld.param.f32 %f0, [a]; ld.param.u64 %d0, [x]; ld.param.u64 %d1, [y];
  mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ntid.x; mov.u32 %r3, %tid.x;
  mad.lo.s32 %r4, %r1, %r2, %r3;
  setp.ge.s32 %p, %r4, %r0;
  @%p bra done;
  mul.wide.s32 %d2, %r4, 4; add.s64 %d0, %d0, %d2; add.s64 %d1, %d1, %d2;
  ld.global.f32 %f1, [%d0]; ld.global.f32 %f2, [%d1];
  fma.rn.f32 %f2, %f0, %f1, %f2;
  st.global.f32 [%d1], %f2;
done:
  ret;
}
"""


def axpy(*args, grid=4, block=256, **options):
    return package.launch(AXPY, grid, block, args, **{"registers": 16, **options})


def floats(count=1024):
    return np.arange(count, dtype=np.float32)


def test_predict_gives_the_programs_json(ppt):
    gpu = package.Gpu("v100", {"l2": {"size": "64 KiB"}}, name="V100", sms=2)
    ours = package.predict(APP, gpu, launch="stream", kernels=[1, 3])
    flags = ["--set=l2.size=64 KiB", "--set=sms=2", "--launch=stream", "--kernel=1,3"]
    assert ours == ppt.predict(APP, *flags, gpu="V100")


def test_a_notebook_shows_results_as_tables_whose_names_stay_text():
    report = package.predict(APP, "TITANV")
    report["kernels"][0]["label"] = "<b>saxpy"
    markup = report._repr_html_()
    assert markup.count("<tr>") == 1 + 6 and "&lt;b&gt;saxpy" in markup
    assert "<li>transpose: Remove the bank conflicts" in markup
    assert "<li>transpose" not in package.predict(APP, "TITANV", advice=False)._repr_html_()
    assert axpy(1024, 2.0, floats(), floats())._repr_html_().count("<tr>") == 2
    rows = package.sweep(apps=APP, gpus="A100", vary={"sms": [4, 8]})
    assert rows._repr_html_().count("<tr>") == 1 + 2 * 6


def test_bad_input_and_failed_kernels_raise():
    with pytest.raises(package.Error, match="no such folder"):
        package.predict(APP / "none", "A100")
    with pytest.raises(package.Error, match=r"did you mean 'sms'"):
        package.Gpu("A100", smss=3)
    with pytest.raises(package.Error, match=r"fits no SM.*\(kernel 1\)"):
        package.predict(APP, package.Gpu("A100", {"sm.threads_per_block": 32}))


def test_a_gpu_is_a_value(tmp_path):
    wide = package.Gpu("A100", sms=120)
    wider = package.Gpu(wide, {"shared.carveouts": ["0 KiB", "164 KiB"]})
    assert (wide["sms"], wider["sms"], wide.name) == ("120", "120", "A100 sms=120")
    assert wide != wider == pickle.loads(pickle.dumps(wider))
    (tmp_path / "saved.yaml").write_text(wider.yaml())
    assert package.Gpu(tmp_path / "saved.yaml") == wider and "A100" in package.gpus()


def test_sweep_gives_the_programs_rows(ppt, tmp_path):
    rows = package.sweep(
        apps=APP,
        gpus=package.Gpu("V100", {"sm.blocks": 1}, name="V100"),
        vary={"sms": np.arange(1, 4), "l2": {"size": "32:64:32KiB"}},
        granularity=3,
        html=tmp_path / "page.html",
    )
    flags = ["--set=sm.blocks=1", "--vary=sms=1,2,3", "--vary=l2.size=32KiB,64KiB", "-g3"]
    result = ppt.run("sweep", "--app", APP, "--config", "V100", *flags, "--json", "-")
    assert len(rows) == 36 and rows == json.loads(result.stdout)["rows"]
    assert "Pareto front" in (tmp_path / "page.html").read_text()
    plan = ROOT / "tests/drivers/sweep-version-1/plan.yaml"
    assert package.sweep(plan) == json.loads(ppt.run("sweep", plan, "--json", "-").stdout)["rows"]


def test_a_sweeps_page_replaces_no_input_and_keeps_its_mode(tmp_path, accelsim_app):
    gpu, plan, page = (tmp_path / name for name in ("my.yaml", "plan.yaml", "page.html"))
    gpu.write_text("base: V100\n")
    plan.write_text(f"apps: [{accelsim_app}]\ngpus: [my.yaml]\nkernels: 1\n")
    for file in (gpu, plan, accelsim_app / "kernelslist.g"):
        before = file.read_bytes()
        with pytest.raises(package.Error, match="give html another file"):
            package.sweep(plan, html=file)
        assert file.read_bytes() == before
    with pytest.raises(package.Error, match="need a file each"):
        package.sweep(plan, html=page, journal=page)
    page.touch(0o600)
    package.sweep(plan, html=page)
    assert page.stat().st_mode & 0o777 == 0o600 and page.read_text().startswith("<!DOCTYPE")


def test_ctrl_c_ends_a_sweep_and_its_journal_keeps_what_was_done(tmp_path):
    journal = tmp_path / "journal"

    def interrupt():
        while not journal.exists() or journal.stat().st_size < 1000:
            threading.Event().wait(0.01)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        vary = {"clock": "1000:1999:1MHz", "dram.latency": "1:100:1ns"}
        package.sweep(apps=APP, gpus="V100", vary=vary, journal=journal)
    signal.signal(signal.SIGINT, previous)
    assert 1000 <= journal.stat().st_size < 600_000 * 100  # each of the rows takes more than that


def test_a_journal_spares_a_second_call_all_work(tmp_path):
    plan = {"apps": APP, "gpus": "V100", "points": [{"sms": 1}, {}], "journal": tmp_path / "j"}
    rows = package.sweep(**plan)
    size = (tmp_path / "j").stat().st_size
    assert package.sweep(**plan) == rows and (tmp_path / "j").stat().st_size == size
    assert {row["sms"] for row in rows} == {1, 80}


def test_launch_computes_and_predicts():
    x, y = floats(), floats()
    x.flags.writeable = False
    kernel = axpy(np.int32(1000), 2, x, y)
    assert np.array_equal(y, np.where(x < 1000, 3 * x, x))
    memory = kernel["memory"]
    assert (memory["read_sectors"], memory["write_sectors"]) == (2 * 1000 / 8, 1000 / 8)
    assert axpy(1000, np.float32(2), floats(), floats(), threads=1) == kernel
    assert axpy(1000, 2.0, x, y, launch="stream")["memory"]["dram_read_sectors"] == 0


def test_registers_and_shared_memory_limit_occupancy():
    def blocks(**options):
        return axpy(0, 0, None, None, **options)["occupancy"]["blocks_per_sm"]

    assert (blocks(), blocks(registers=128), blocks(shared=50_000)) == (8, 2, 3)


def test_a_carveout_limits_occupancy():
    # 25% of the A100's 164 KiB rounds up to 64, and a block takes 16 KiB and 1 KiB.
    kernel = axpy(0, 0, None, None, shared=16384, carveout=25)
    assert kernel["occupancy"]["blocks_per_sm"] == 3
    with pytest.raises(package.Error, match="expected a percentage"):
        axpy(0, 0, None, None, carveout=101)


@pytest.mark.parametrize(
    ("directive", "cluster"), [(".reqnctapercluster 2, 2", None), ("", (2, 2))]
)
def test_a_launch_has_the_clusters_of_its_kernel_or_its_option(directive, cluster):
    ptx = f""".version 8.0 .target sm_90 .address_size 64
    .entry ranks(.param .u64 out) {directive} {{
      .reg .b32 %r; .reg .b64 %d; ld.param.u64 %d, [out];
      mad.lo.u32 %r, %ctaid.y, %nctaid.x, %ctaid.x; mad.wide.u32 %d, %r, 4, %d;
      mov.u32 %r, %cluster_ctarank; st.global.u32 [%d], %r;
    }}"""
    ranks = np.zeros(8, "u4")
    options = {"registers": 16, "gpu": "H100", "cluster": cluster}
    package.launch(ptx, (4, 2), 1, [ranks], **options)
    assert list(ranks) == [0, 1, 0, 1, 2, 3, 2, 3]
    with pytest.raises(package.Error, match="no multiple of its cluster"):
        package.launch(ptx, (3, 2), 1, [ranks], **options)


def test_arrays_that_overlap_are_one_on_the_device():
    y = floats()
    axpy(1024, 1, y, y)
    assert np.array_equal(y, 2 * floats())
    axpy(512, 1, y, y[512:])
    assert np.array_equal(y[512:], 2 * floats(512) + 2 * floats()[512:])


@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        ((1, 2), {}, "found 2 arguments, and axpy takes 4"),
        ((1.5, 2, None, None), {}, r"args\[0\], for n: found a float"),
        ((2**32, 2, None, None), {}, "does not fit 32 bits"),
        ((1, floats(), None, None), {}, "found an array"),
        ((1, b"12", None, None), {}, "found 2 bytes, expected 4"),
        ((1, 2, floats()[::2], None), {}, "in one piece"),
        ((0, 2, None, None), {"block": 2048}, "takes 1024 threads"),
        ((0, 2, None, None), {"block": 1024, "registers": 128}, "cannot launch: .*registers"),
        ((0, 2, None, None), {"grid": (1, 65536)}, "its grid is"),
        ((0, 2, None, None), {"shared": 1 << 20}, "dynamic shared memory"),
        ((), {"grid": (1, 0)}, "grid: found"),
        ((), {"kernel": "saxpy"}, "expected one of axpy"),
    ],
)
def test_a_bad_launch_says_why(args, options, message):
    with pytest.raises(package.Error, match=message):
        axpy(*args, **options)


def test_a_fault_names_its_line_and_changes_no_array():
    y = floats()
    with pytest.raises(package.Error, match="<ptx>:13"):
        axpy(1024, 2, None, y)
    assert np.array_equal(y, floats())


def test_ptxas_counts_the_registers_and_makes_sass(cuda):
    for isa in ("ptx", "sass"):
        y = floats()
        kernel = axpy(1024, 2, floats(), y, registers=None, isa=isa)
        assert (kernel["isa"], kernel["warnings"]) == (isa.upper(), [])
        assert np.array_equal(y, 3 * floats())


def test_ptx_that_no_ptxas_takes_runs_with_a_warning():
    future = AXPY.replace("sm_75", "sm_890")
    kernel = package.launch(future, 1, 32, [0, 0, None, None])
    assert any("32 registers a thread are assumed" in line for line in kernel["warnings"])


def test_the_package_includes_the_program():
    command = [sys.executable, "-m", "ppt", "--version"]
    said = subprocess.run(command, cwd=BUILT, capture_output=True, text=True, check=True).stdout
    assert said == f"ppt {package.__version__}\n"


def test_sweep_gives_designs_under_conditions_beside_a_baseline():
    vary = {"sms": [1, 2, 80]}
    rows = package.sweep(apps=APP, gpus="V100", vary=vary, where="sms > 1", designs=True)
    assert [(row["sms"], row["speedup"] == 1) for row in rows] == [(2, False), (80, True)]
    small = package.Gpu("V100", sms=1, name="small")
    rows = package.sweep(apps=APP, gpus="V100", vary=vary, baseline=small, designs=True)
    assert rows[0]["speedup"] == 1 < rows[1]["speedup"]
