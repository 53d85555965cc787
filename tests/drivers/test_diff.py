"""`ppt diff` on reports that `--json` wrote."""

import json
import re

import pytest


@pytest.fixture
def report(ppt, accelsim_app):
    """Writes the report of a prediction, as `edit` leaves it, and gives its path."""

    def write(name, *arguments, edit=lambda whole: None, **options):
        whole = ppt.predict(accelsim_app, *arguments, **options)
        edit(whole)
        return ppt.file_of(json.dumps(whole), name)

    return write


def row_of(text, start):
    (row,) = [line for line in text.splitlines() if re.match(rf"{re.escape(start)} +[\d-]", line)]
    return row.removeprefix(start).split()


def test_a_report_differs_from_itself_in_nothing(ppt, report):
    same = report("a.json")
    result = ppt.run("diff", same, same, "--fail-above", "0%")
    assert (result.returncode, result.stderr) == (0, "")
    assert "By cause" not in result.stdout


def test_two_gpus_are_set_side_by_side_by_kernel(ppt, report):
    files = report("a.json"), report("b.json", gpu="T4")
    text = ppt.run("diff", *files).stdout
    assert "on TITANV" in text and "on T4" in text
    launches = [json.loads(file.read_text())["kernels"] for file in files]
    products = [
        sum(one["time_us"] for one in side if one["label"] == "matmul") for side in launches
    ]
    before, after, change, count, *_ = row_of(text, "matmul")
    assert [float(before), float(after)] == pytest.approx(products, abs=0.005)
    assert (change, count) == (f"{products[1] / products[0] - 1:+.1%}", "2")


def test_a_renamed_kernel_is_paired_and_its_change_explained(ppt, report):
    text = ppt.run("diff", report("a.json", "-k", 5), report("b.json", "-k", 6)).stdout
    assert "transpose -> transpose_padded\n  By cause: shared_bandwidth -" in text
    assert "bank_conflicts gone" in text


@pytest.mark.parametrize(("limit", "status"), [("5%", 1), ("9.9", 1), ("10 %", 0), ("25%", 0)])
def test_one_kernel_that_grows_past_the_limit_fails_the_check(ppt, report, limit, status):
    def slow_down(whole):
        whole["kernels"][0]["time_us"] *= 1.1

    before, after = report("a.json"), report("b.json", edit=slow_down)
    result = ppt.run("diff", before, after, "--fail-above", limit)
    assert result.returncode == status
    assert ("saxpy is 10.0% slower" in result.stderr) == bool(status)
    assert ppt.run("diff", after, before, "--fail-above", limit).returncode == 0


def test_new_kernels_count_in_the_total(ppt, report):
    result = ppt.run("diff", report("a.json", "-k", 1), report("b.json"), "--fail-above", "5%")
    assert result.returncode == 1 and "the total is" in result.stderr


def test_private_kernels_are_paired_though_their_mangled_names_differ(ppt, report):
    def name_privately(folder_hash, times):
        def edit(whole):
            for kernel, name, time in zip(whole["kernels"], ["alpha", "gamma"], times, strict=True):
                mangled = f"_ZN19_GLOBAL__N__{folder_hash}5{name}ILi1EEEvPf"
                kernel |= {"name": mangled, "label": name, "time_us": time}

        return edit

    before = report("a.json", "-k", "1,2", edit=name_privately("aaaaaaa", [1, 9]))
    after = report("b.json", "-k", "1,2", edit=name_privately("bbbbbbb", [2, 8]))
    assert "alpha is 100.0% slower" in ppt.run("diff", before, after, "--fail-above", "5%").stderr


@pytest.mark.parametrize(
    "sign", [{"exit_status": 134}, {"warnings": ["cudaLaunchKernel failed: a grid is empty"]}]
)
def test_a_program_that_no_longer_does_all_its_work_fails_the_check(ppt, report, sign):
    whole, cut = report("a.json"), report("b.json", "-k", 1, edit=lambda one: one.update(sign))
    result = ppt.run("diff", whole, cut, "--fail-above", "5%")
    assert result.returncode == 1 and "b.json may lack work" in result.stderr
    assert ppt.run("diff", cut, cut, "--fail-above", "5%").returncode == 0


def test_reports_of_different_launch_modes_draw_a_warning(ppt, report):
    result = ppt.run("diff", report("a.json"), report("b.json", "--launch", "stream"))
    assert "differ in their launch mode" in result.stderr


def test_a_kernels_name_stays_text_in_the_page(ppt, report):
    def rename(whole):
        whole["kernels"][0] |= {"name": "other", "label": "<script>k", "time_us": 99}

    page = ppt.run("diff", report("a.json"), report("b.json", edit=rename), "--html", "-").stdout
    assert "&#60;script&#62;k" in page and "<script>k" not in page


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda whole: whole.update(failures=[{"id": 1, "message": "cut"}]), "a kernel failed"),
        (lambda whole: whole.update(kernels=[]), "no kernel"),
        (lambda whole: whole.update(schema=2), "expected what --json writes"),
        (lambda whole: whole["kernels"][0].pop("time_us"), "time_us"),
    ],
)
def test_a_report_that_is_not_whole_never_passes(ppt, report, edit, words):
    result = ppt.run("diff", report("a.json"), report("b.json", edit=edit), "--fail-above", "5%")
    assert (result.returncode, result.stdout) == (1, "")
    assert "b.json" in result.stderr and words in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_a_shell_saved_is_read(ppt, report, encoding):
    plain = report("a.json")
    saved = ppt.file_of((plain.read_text() + "\r\n").encode(encoding), "b.json")
    assert ppt.run("diff", plain, saved, "--fail-above", "0").returncode == 0


def test_the_page_replaces_no_report(ppt, report):
    before, after = report("a.json"), report("b.json")
    kept = after.read_text()
    assert ppt.run("diff", before, after, "--html", after).returncode != 0
    assert after.read_text() == kept
