"""The manual's links and paths, and the numbers that the README and the model's page show."""

import json
import os
import re
import shlex
from functools import reduce

import pytest
from conftest import ROOT

README = ROOT / "README.md"
MODEL = ROOT / "docs/model.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def prose_of(page):
    """Without fenced and indented code."""
    return re.sub(r"(?ms)^```.*?^```$|^    [^\n]*", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link. A target with a space is a C++ lambda's."""
    targets = re.findall(r"\]\((?!\w+:)([^)# ]*)#?([^) ]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        (file, anchor)
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_sources_that_a_page_names_exist(page):
    paths = re.findall(r"`((\w+)/[\w/]*(?:\.[ch]pp|\.py|/))`", prose_of(page))
    in_checkout = [path for path, folder in paths if folder != "build" and (ROOT / folder).is_dir()]
    assert not [path for path in in_checkout if not (ROOT / path).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_scripts_that_a_page_starts_are_executable(page):
    text = page.read_text(encoding="utf-8")
    scripts = re.findall(r"^    ((?:scripts|validation)/\S+)", text, re.M)
    assert not [script for script in scripts if not os.access(ROOT / script, os.X_OK)]


def test_the_readme_links_to_every_page():
    linked = {file for file, _ in links_of(README)}
    assert not {page.resolve() for page in PAGES[1:]} - linked


def test_the_readme_shows_what_its_first_prediction_prints(ppt, tmp_path):
    text = README.read_text(encoding="utf-8")
    arguments = shlex.split(re.search(r"^    build/bin/ppt (.+)", text, re.M)[1])
    table = re.search(r"^    id  kernel.*\n(?:    .+\n)+", text, re.M)[0]
    result = ppt.run(*arguments, "--out", tmp_path, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert "\n\n" + re.sub(r"(?m)^    ", "", table) + "\n" in result.stdout


class TestTheWorkedKernel:
    text = re.search(r"(?s)## One kernel.*?\n## ", MODEL.read_text(encoding="utf-8"))[0]
    arguments = shlex.split(re.search(r"^    build/bin/ppt (.+)", text, re.M)[1])

    def kernel(self, ppt, *more):
        result = ppt.run(*self.arguments, "--out", ppt.scratch, *more, cwd=ROOT)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["kernels"][0]

    def test_its_lines_are_those_of_the_trace(self):
        trace = ROOT / self.arguments[self.arguments.index("--app") + 1] / "kernel-1.traceg"
        shown = re.search(r"(?s)```accelsim\n(.+?)```", self.text)[1]
        assert shown in trace.read_text().replace(" \n", "\n")

    def test_its_keys_are_those_of_the_gpu(self, ppt):
        gpu = self.arguments[self.arguments.index("--config") + 1]
        shown = re.findall(r"`([\w.]+=.+?)`", self.text.split("| Step |")[0])
        assert shown
        own = ppt.run("configs", gpu).stdout
        assigned = ppt.run("configs", gpu, *(f"--set={one}" for one in shown)).stdout
        assert re.sub(" *#.*", "", assigned) == re.sub(" *#.*", "", own)

    def test_each_step_gives_the_value_shown(self, ppt):
        def part(whole, name):
            return whole[int(name) if name.isdigit() else name]

        shown = dict(re.findall(r"\| `([\w.]+)` \| ([\d,.]+) \|$", self.text, re.M))
        kernel = self.kernel(ppt)
        values = {field: reduce(part, field.split("."), kernel) for field in shown}
        assert {field: f"{round(value, 2):,}" for field, value in values.items()} == shown
        assert "time_us" in shown and kernel["bottleneck"] == "launch"

    def test_each_change_gives_the_cycles_shown(self, ppt):
        shown = dict(re.findall(r"^\| `(\S+=\S+)` \| ([\d,]+) \|$", self.text, re.M))
        assert shown
        assert {one: f"{self.kernel(ppt, '--set', one)['cycles']:,}" for one in shown} == shown
