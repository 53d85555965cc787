"""The page of --html, in a browser."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from browser import PROGRAM, Browser

ROOT = Path(__file__).parents[2]
RELU = ROOT / "validation/workloads/relu.cu"
COLUMNS = ["place", "code", "executions", "lanes", "sectors", "conflicts", "stall", "reason"]
SETTLED = "new Promise(done => setTimeout(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not shutil.which(PROGRAM):
        pytest.skip(f"needs {PROGRAM}")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.html"


@pytest.fixture
def browser(chromium, page):
    """Whatever a test does, the page asks for nothing but itself and logs nothing."""
    yield chromium
    assert chromium.requests() == [page.as_uri()]
    assert chromium.complaints() == []


def predict(ppt, app, page, *options, gpu="TITANV"):
    kernels = ppt.kernels(app, "--html", page, *options, gpu=gpu)
    return {kernel["name"]: kernel for kernel in kernels}


def cells(browser, rows):
    return browser.each(rows, "[...e.cells].map(cell => cell.textContent.trim())")


def listing(browser, kernel, kind):
    rows = cells(browser, f"#{kernel} .source > .listing tr.{kind}")
    return [dict(zip(COLUMNS, row + [""] * 8, strict=False)) for row in rows]


def follow(browser, link):
    browser.evaluate(f"document.querySelector('{link}').click(); {SETTLED}")


def chain(opcode, length):
    return [f"ffffffff 1 R2 {opcode} 2 R2 R2 0"] * length


@pytest.mark.parametrize("width", [1280, 360])
def test_it_opens_with_the_kernels_by_time_and_fits(ppt, accelsim_app, page, browser, width):
    kernels = ppt.kernels(accelsim_app, "--html", page, "--launch", "stream")
    browser.open(page, width)
    times = {}
    for kernel in kernels:
        times[kernel["name"]] = times.get(kernel["name"], 0) + kernel["time_us"]
    rows = cells(browser, "body > .scroll:first-of-type tr")[1:]
    by_time = sorted(times, key=times.get, reverse=True)
    assert [(row[0], row[3]) for row in rows] == [(name, f"{times[name]:.2f}") for name in by_time]
    limits = {row[0]: row[4] for row in rows}
    assert "15.5 bank conflicts a request; the grid uses 16 of the 80 SMs." in limits["transpose"]
    assert limits["saxpy"].startswith("The fixed cost of a launch")
    assert browser.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [1280, 360])
def test_long_names_of_library_calls_leave_their_times_in_view(ppt, page, browser, width):
    calls = [sys.executable, ROOT / "tests/drivers/cublas/against_numpy.py", 13]
    assert ppt.run("run", "-c", "A100", "--html", page, "--", *calls).returncode == 0
    browser.open(page, width)
    rows = "h2 + p + .scroll tr"
    assert max(len(row[0]) for row in cells(browser, rows)) > 60
    assert max(browser.each(f"{rows} td", "e.getBoundingClientRect().right")) <= width


def test_a_kernel_has_its_charts_with_the_predictions_figures(ppt, accelsim_app, page, browser):
    saxpy = predict(ppt, accelsim_app, page, "--kernel", 1)["saxpy"]
    browser.open(page)
    assert len(browser.each("#k1 figure svg")) == 6  # roofline, two hit curves, three of occupancy
    watts = [float(row[1].removesuffix(" W")) for row in cells(browser, ".watts tr")]
    assert sum(watts) == pytest.approx(saxpy["power_w"], abs=0.05 * len(watts))
    stack = {row[0][2:]: int(row[1].replace(",", "")) for row in cells(browser, ".cycles tr")}
    assert stack == {cause: cycles for cause, cycles in saxpy["cycle_stack"].items() if cycles}
    # 2048 multiply-adds on two arrays of 8192 bytes, of which one is written and stays in L2.
    assert browser.each("circle title") == [
        "L1: 0.167 FLOP a byte",
        "L2: 0.167 FLOP a byte",
        "DRAM: 0.25 FLOP a byte",
    ]
    assert "↑ 16.4 kB read ↓ 0 B writtenDRAM" in browser.each(".memory")[0]
    assert "FP32 13.7 TFLOP/s" in browser.each(".legend")[0]  # 5120 cores x 2 x 1335 MHz


def test_the_roofline_has_the_peak_of_the_kernels_arithmetic(ppt, one_warp_app, page, browser):
    # The A100's data sheet. Integers are held against 108 SMs x 4 x 32 lanes x 1410 MHz.
    peaks = {
        "FFMA": "FP32 19.5 TFLOP/s",
        "DFMA": "FP64 9.75 TFLOP/s",
        "HFMA2": "FP16 78 TFLOP/s",
        "HMMA.16816.F32": "FP16 tensor 312 TFLOP/s",
        "IMMA.16832": "INT8 tensor 624 TOP/s",
        "IADD3": "issue 19.5 Tinst/s",
    }
    app = one_warp_app([(opcode, chain(opcode, 8)) for opcode in peaks])
    predict(ppt, app, page, gpu="A100")
    browser.open(page, scripts=False)
    found = zip(
        browser.each(".kernel > summary b"), browser.each(".legend span:first-child"), strict=True
    )
    assert {name: peak[2:] for name, peak in found} == peaks


def test_a_stall_falls_on_the_instruction_that_waits(ppt, one_warp_app, page, browser):
    lines = [*chain("FADD", 2), "0000ffff 1 R4 LDS 1 R2 4 1 0x0 8", "0000ffff 1 R5 FADD 1 R4 0"]
    predict(ppt, one_warp_app([("k", lines)]), page)
    browser.open(page)
    first, second, load, use, _ = listing(browser, "k1", "run")
    assert (first["stall"], first["lanes"], first["sectors"]) == ("0", "32", "")
    # Volta's result takes 4 cycles, of which the first issues.
    assert (second["stall"], second["reason"]) == ("3.0", "dependence")
    assert (load["lanes"], load["conflicts"]) == ("16", "0")
    assert use["reason"] == "shared_latency"


@pytest.mark.parametrize("isa", ["sass", "ptx"])
def test_the_source_view_joins_cuda_ptx_and_sass(cuda, page, browser, isa):
    result = cuda.run(RELU, "variant=unpacked", isa=isa, options=["--html", page])
    assert result.returncode == 0, result.stderr
    browser.open(page)
    source = RELU.read_text().splitlines()
    lines = [row for row in listing(browser, "k1", "cuda") if row["place"].isdigit()]
    assert all(row["code"] == source[int(row["place"]) - 1].strip() for row in lines)
    load, store = (row for row in lines if row["sectors"])
    assert "pairs[i] = reinterpret_cast" in load["code"] and "= rectify(" in store["code"]
    assert load["sectors"] == store["sectors"] == "16"

    rows = cells(browser, "#k1 .source > .listing > div tr")
    places = [row[0] for row in rows]
    under_load = rows[places.index(load["place"]) + 1 : places.index(store["place"])]
    loads = [row for row in under_load if re.match("LDG|ld.global", row[1])]
    # 65,536 halves, at eight to a thread, are 256 warps.
    assert [row[2:5] for row in loads] == [[]] * 4 * (isa == "sass") + [["256", "32", "16"]] * 4
    executions = [int(row["executions"].replace(",", "")) for row in listing(browser, "k1", "run")]
    assert sum(executions) == result.kernels[0]["warp_instructions"]

    assert not any(browser.each("#k1 .source > .listing .run", "e.checkVisibility()"))
    follow(browser, "#k1 input.run")
    assert any(browser.each("#k1 .source > .listing .run", "e.checkVisibility()"))


def test_source_text_stays_text_and_its_lack_is_said(cuda, tmp_path, page, browser):
    line = "__global__ void k(int* p) {\t*p = 1; }  // </noscript></script><b>&amp;"
    main = "int main() { int* p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); }"
    source, program = tmp_path / "a <b>.cu", tmp_path / "a"
    source.write_text(f"{line}\r\n{main}\r\n")
    compiler = [cuda.nvcc, "-cudart", "shared", "-lineinfo", "-arch=sm_80", source, "-o", program]
    subprocess.run(compiler, check=True)

    def notes():
        assert cuda.ppt.run("run", "-c", "A100", "--html", page, "--", program).returncode == 0
        browser.open(page)
        return " ".join(browser.each(".source > small"))

    assert notes() == ""
    assert listing(browser, "k1", "cuda")[0]["code"] == line.replace("\t", "  ")
    os.utime(source, (program.stat().st_mtime + 1,) * 2)
    assert "a <b>.cu is newer than the program" in notes()
    source.unlink()
    assert "a <b>.cu is unavailable" in notes()
    assert listing(browser, "k1", "cuda")[0]["code"] == "a <b>.cu:1"


def test_what_a_trace_lacks_is_unavailable_and_not_zero(ppt, pptgpu_app, page, browser):
    path = pptgpu_app / "sass_traces/kernel_1.sass"
    path.write_text(path.read_text().replace("FFMA", "LDS"))
    predict(ppt, pptgpu_app, page, "--kernel", 1)
    browser.open(page)
    rows = listing(browser, "k1", "run")
    assert {row["lanes"] for row in rows} == {row["place"] for row in rows} == {"n/a"}
    assert [row["conflicts"] for row in rows if row["code"].startswith("LDS")] == ["n/a"]
    loads = [row for row in rows if row["code"].startswith("LDG")]
    assert {("records" in row["code"], row["sectors"]) for row in loads} == {
        (False, "n/a"),
        (True, "4"),
    }
    assert "bank conflicts unavailable" in browser.each(".memory")[0]


def test_a_thousand_kernels_are_built_as_they_are_opened(ppt, one_warp_app, page, browser):
    name = "</script><b>\"'</noscript><img src=x>"
    kernels = [(f"k{n}", chain("FADD", 2 + n % 50)) for n in range(998)]
    kernels += [("long", chain("FADD", 20_000)), (name, chain("FADD", 1))]
    predict(ppt, one_warp_app(kernels), page)
    browser.open(page)
    assert len(browser.each(".kernel", "0")) == 1000
    assert len(browser.each(".source", "0")) == 3
    assert len(browser.each("#k1 tr.run", "0")) == 20_001
    laid_out = browser.each("#k1 tr.run", "e.checkVisibility({contentVisibilityAuto: true})")
    assert sum(laid_out) < 1000

    follow(browser, 'a[href="#k1000"]')
    assert browser.each('a[href="#k1000"], #k1000 > summary b') == [name, name]
    assert len(listing(browser, "k1000", "run")) == 2
    follow(browser, "#k500 > summary")
    assert len(browser.each(".source", "0")) == 5
    assert browser.each("img") == []


def test_gpus_stand_side_by_side(ppt, accelsim_app, page, browser):
    times = [
        predict(ppt, accelsim_app, page, gpu=gpu)["transpose"]["time_us"] for gpu in ("V100", "T4")
    ]
    predict(ppt, accelsim_app, page, "--config", "T4", "--kernel", "5-6", gpu="V100")
    browser.open(page)
    overview, _, advice = cells(browser, "body > .scroll tr:has(a)")
    assert overview[3:5] == [f"{time:.2f}" for time in times]
    assert [gain.split()[0] for gain in advice[2:]] == overview[3:5]
    assert browser.each("#k1 figcaption")[:2] == ["Roofline, V100", "Roofline, T4"]


def test_the_page_is_the_same_for_any_ranks_and_threads(ppt):
    command = [
        "--app",
        ROOT / "traces_sample/bfs",
        "-c",
        "A100",
        "--out",
        ppt.scratch,
        "--html",
        "-",
    ]
    alone = ppt.run(*command, "--threads", 1).stdout
    assert alone.startswith("<!DOCTYPE html>") and alone.endswith("</html>\n")
    assert ppt.run(*command, "--threads", 2, ranks=3).stdout == alone


def test_a_page_that_cannot_be_written_is_an_early_error(ppt, accelsim_app, tmp_path):
    command = ["--app", accelsim_app, "--config", "V100", "--html"]
    result = ppt.run(*command, tmp_path / "missing/page.html")
    assert result.returncode == 1 and "page.html: cannot write" in result.stderr
    assert not list(accelsim_app.glob("*.out"))
    result = ppt.run(*command, "-", "--json", "-")
    assert result.returncode == 2 and "--json and --html need a file each" in result.stderr


def test_a_trace_keeps_the_text_of_its_code_until_it_is_replaced(cuda, accelsim_app, page):
    ppt, folder = cuda.ppt, cuda.trace(RELU, "variant=unpacked", options=["--html", page])
    copy = ppt.scratch / "copy"

    def predicted(app):
        options = ["-c", "A100", "--launch", "stream", "--out", ppt.scratch / "reports"]
        result = ppt.run("--app", app, *options, "--html", page)
        assert result.returncode == 0
        return result.stderr, page.read_text().partition("</h1>")[2]

    of_run = page.read_text().partition("</h1>")[2]
    assert "relu.cu:" in of_run and "ld.global" in of_run
    assert ppt.run("convert", "--app", folder, "--out", copy).returncode == 0
    assert predicted(folder) == predicted(copy) == ("", of_run)

    code = folder / "code.pptcode"
    code.write_bytes(code.read_bytes()[:-9])
    warning, without = predicted(folder)
    assert "code.pptcode is left out" in warning
    assert "strided loads at line " in without and "ld.global" not in without
    assert ppt.run("convert", "--app", accelsim_app, "--out", copy).returncode == 0
    assert not (copy / "code.pptcode").exists()
