"""Fixtures for the tests that run the whole program."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ppt-tests"
INSTALLED = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "ppt"
FRAMEWORKS = Path(os.environ.get("PPT_FRAMEWORKS_PYTHON") or CACHE / "frameworks/bin/python")
PRESET = object()
GPU_OF = {70: "TITANV", 75: "TITANRTX", 80: "A100", 86: "RTX3090", 89: "RTX4090", 90: "H100"}
GPU_OF |= {100: "B200", 120: "RTX5090"}


class Program:
    def __init__(self, scratch):
        self.path = os.environ.get("PPT_PROGRAM", ROOT / "build/bin/ppt")
        self.scratch = scratch

    def skip_if_sanitized(self, reason):
        if "-fsanitize" in (Path(self.path).parents[1] / "CMakeCache.txt").read_text():
            pytest.skip(reason)

    def command(self, *arguments, ranks=0):
        launcher = ["mpiexec", "--allow-run-as-root", "--oversubscribe", "-n", ranks]
        # Open MPI leaks by design, which would fail a build with the address sanitizer.
        launcher += ["-x", "ASAN_OPTIONS=detect_leaks=0"]
        # It takes two of its own locks in both orders, too. Races are still reported.
        launcher += ["-x", "TSAN_OPTIONS=detect_deadlocks=0"]
        return [str(word) for word in [*(launcher if ranks else []), self.path, *arguments]]

    def run(self, *arguments, ranks=0, **options):
        command = self.command(*arguments, ranks=ranks)
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    def predict(self, app, *arguments, gpu="TITANV", ranks=0):
        files = ["--out", self.scratch / "reports", "--json", "-"]
        result = self.run("--app", app, "--config", gpu, *files, *arguments, ranks=ranks)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def compare(self, app, export, *arguments, gpu="TITANV", status=0):
        """The JSON of `ppt compare`. An export is a Path, or its contents."""
        options = ["--app", app, "--config", gpu, "--measured", self.file_of(export)]
        result = self.run("compare", *options, "--json", "-", *arguments)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)

    def file_of(self, export, name="export.csv"):
        if isinstance(export, Path):
            return export
        (self.scratch / name).write_bytes(export.encode() if isinstance(export, str) else export)
        return self.scratch / name

    def kernels(self, app, *arguments, **options):
        return self.predict(app, *arguments, **options)["kernels"]


@pytest.fixture
def ppt(tmp_path):
    return Program(tmp_path)


def copies_of(tool):
    """In the places that ppt searches."""
    roots = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    roots = [Path(root) for root in roots if root] + sorted(INSTALLED.glob("*"))
    folders = [*os.get_exec_path(), *(root / "bin" for root in roots)]
    return [Path(path) for folder in folders if (path := shutil.which(tool, path=folder))]


@cache
def version_of(tool):
    return subprocess.run([tool, "--version"], capture_output=True, text=True, check=True).stdout


def with_local_headers(source, folders):
    """A source, and the files that it includes in quotes."""
    files = [source]
    for file in files:
        for name in re.findall(r'#\s*include\s*"(.+?)"', file.read_text(errors="replace")):
            found = [(folder / name).resolve() for folder in (file.parent, *folders)]
            files += [path for path in found if path.is_file() and path not in files]
    return files


class Cuda:
    """One CUDA toolkit. The `cuda` fixture shows its use."""

    def __init__(self, ppt, majors, gpu="A100", arch="sm_80", isa=None):
        compilers = [
            (major, nvcc)
            for major in majors
            for nvcc in copies_of("nvcc")
            if f"release {major}." in version_of(nvcc)
        ]
        if not (compilers and copies_of("cuobjdump") and copies_of("nvdisasm")):
            pytest.skip(f"needs the tools of CUDA {majors}; see scripts/install-cuda")
        self.ppt, self.gpu, self.arch, self.isa = ppt, gpu, arch, isa
        self.major, self.nvcc = compilers[0]

    copies = staticmethod(copies_of)

    def tool(self, name):
        return copies_of(name)[0]

    def compile(self, source, *flags, arch=PRESET, from_here=False):
        """The path of the program, which is shared with other tests and must not be changed.

        Its line information may name the files of another checkout, unless it is `from_here`.
        """
        flags = ["-cudart", "shared", "-lineinfo", "-O2", *map(str, flags)]
        arch = self.arch if arch is PRESET else arch
        flags += [f"-arch={arch}"] if arch else []
        is_file = isinstance(source, Path)
        includes = [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
        inputs = [source] if is_file else []
        inputs += [Path(flag) for flag in flags if os.path.isfile(flag)]
        sources = [file for path in inputs for file in with_local_headers(path, includes)]
        key = [version_of(self.nvcc), version_of("g++"), flags, source.name if is_file else source]
        key += [os.environ.get(f"NVCC_{where}_FLAGS") for where in ("PREPEND", "APPEND")]
        key += [file.read_bytes() for file in sources]
        # Without the checkout's own path, so that another checkout finds the same programs.
        key = repr(key).replace(str(ROOT), "") + (str(ROOT) if from_here else "")
        folder = CACHE / hashlib.sha256(key.encode()).hexdigest()[:32]
        folder.mkdir(parents=True, exist_ok=True)
        program = folder / (source.stem if is_file else "program")
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                if not is_file:
                    program.with_suffix(".cu").write_text(source)
                file = source if is_file else program.with_suffix(".cu")
                command = [self.nvcc, file, *flags, "-o", folder / ".draft"]
                result = subprocess.run(command, capture_output=True, text=True)
                assert result.returncode == 0, result.stdout + result.stderr
                (folder / ".draft").rename(program)
        return program

    def command(self, source, arguments, choices):
        """What follows `ppt run`. Takes the keywords that are ours out of `choices`."""
        gpu, isa = choices.pop("gpu", self.gpu), choices.pop("isa", self.isa)
        arch, flags = choices.pop("arch", self.arch), choices.pop("flags", ())
        options = ["--config", gpu, *([f"--{isa}"] if isa else []), *choices.pop("options", ())]
        # The page shows the source, which it reads from the place that it was compiled in.
        program = self.compile(source, *flags, arch=arch, from_here="--html" in options)
        return [*options, "--", program, *arguments]

    def run(self, source, *arguments, **choices):
        """The finished process, with its JSON as `report` and that report's `kernels`."""
        command = self.command(source, arguments, choices)
        report = self.ppt.scratch / "report.json"
        report.unlink(missing_ok=True)
        result = self.ppt.run("run", "--json", report, *command, **choices)
        result.report = json.loads(report.read_text()) if report.exists() else None
        result.kernels = result.report["kernels"] if result.report else []
        return result

    def run_case(self, source, case, status, **choices):
        """Like `run`, for a program of `cases.cuh`, which has to reach its end with `status`."""
        result = self.run(source, case, **choices)
        assert (result.returncode, result.stdout) == (status, "done\n"), result.stderr
        return result

    def trace(self, source, *arguments, **choices):
        """The folder that `ppt trace` wrote; it has to succeed."""
        command = self.command(source, arguments, choices)
        folder = self.ppt.scratch / f"trace-{len(list(self.ppt.scratch.glob('trace-*')))}"
        result = self.ppt.run("trace", "--out", folder, *command, **choices)
        assert result.returncode == 0, result.stdout + result.stderr
        return folder


@pytest.fixture
def cuda(ppt):
    """Compiles CUDA programs with the newest toolkit and runs them under ppt, or skips the test.

        result = cuda.run(ROOT / "tests/saxpy.cu", 1024, gpu="H100", options=["--sample"])
        assert result.returncode == 0, result.stderr
        assert result.stdout == "ok\\n" and result.kernels[0]["blocks"] == 4
        folder = cuda.trace(source, 1024, options=["--format", "pptgpu"])
        program = cuda.compile(source, "-DN=3", arch="sm_90")

    A source is a Path, or a str that holds the code. `options` are ppt's and `flags` are nvcc's.
    `isa` is "sass", "ptx", or None for ppt's own choice. Other keywords go to subprocess.run.
    A program is compiled once for its contents, its headers in quotes, its flags and the toolkit,
    and is kept under ~/.cache/ppt-tests.
    """
    return Cuda(ppt, (13, 12))


@pytest.fixture(params=[12, 13], ids="cuda{}".format)
def each_cuda(ppt, request):
    """As `cuda`, but runs the test once with CUDA 12 and once with 13."""
    return Cuda(ppt, (request.param,))


@pytest.fixture(params=["ptx", *(f"sm_{version}" for version in GPU_OF)])
def each_target(ppt, request):
    """As `cuda`, but runs the test once from PTX and once from each architecture's SASS.

    Its `gpu`, `arch` and `isa` are what `run`, `trace` and `compile` take unless told otherwise.
    """
    if request.param == "ptx":
        return Cuda(ppt, (13, 12), isa="ptx")
    version = int(request.param.removeprefix("sm_"))
    return Cuda(ppt, (12,) if version < 75 else (13, 12), GPU_OF[version], request.param, "sass")


@pytest.fixture
def python(ppt, cuda):
    """Runs a program with the frameworks' stock wheels, and gives the finished process.

        result = python(HERE / "torch_models.py", "gpt", gpu="H100", options=["--sample"])
        assert result.kernels[0]["blocks"] == 4 and not result.report["warnings"]

    A program is a Path, or a str that holds the code. Importing PyTorch takes seconds, so let one
    program check many things.
    """
    if not FRAMEWORKS.exists():
        pytest.skip("needs the frameworks' wheels; see scripts/install-frameworks")

    def run(program, *arguments, gpu="A100", options=(), status=0):
        if isinstance(program, str):
            (ppt.scratch / "program.py").write_text(program)
            program = ppt.scratch / "program.py"
        # The frameworks' caches are kept apart from the user's own.
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
            "TRITON_HOME": str(CACHE / "triton"),
            # The page reads the source, and a cached kernel may name another checkout's files.
            "TRITON_ALWAYS_COMPILE": str(int("--html" in options)),
            "TORCHINDUCTOR_CACHE_DIR": str(CACHE / "inductor"),
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            "CUPY_CACHE_DIR": str(CACHE / "cupy"),
        }
        report = ppt.scratch / "report.json"
        command = ["run", "--config", gpu, "--json", report, *options, "--", FRAMEWORKS, program]
        result = ppt.run(*command, *arguments, env=environment, cwd=ppt.scratch)
        assert result.returncode == status, result.stdout + result.stderr
        result.report = json.loads(report.read_text())
        result.kernels = result.report["kernels"]
        return result

    return run


@pytest.fixture
def pptgpu_app(tmp_path):
    return shutil.copytree(ROOT / "traces_sample/synthetic-pptgpu", tmp_path / "my app")


@pytest.fixture
def accelsim_app(tmp_path):
    return shutil.copytree(ROOT / "traces_sample/synthetic-accelsim", tmp_path / "traced")


@pytest.fixture
def one_warp_app(tmp_path):
    """Writes an Accel-Sim trace. A launch is a name and its one warp's lines, from the mask on."""

    def write(launches):
        folder = tmp_path / "app"
        folder.mkdir()
        files = [f"kernel-{number + 1}.traceg" for number in range(len(launches))]
        for file, (name, lines) in zip(files, launches, strict=True):
            text = f"-kernel name = {name}\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
            text += "-shmem = 0\n-nregs = 16\n-binary version = 70\n#traces format\n#BEGIN_TB\n"
            text += f"thread block = 0,0,0\nwarp = 0\ninsts = {len(lines) + 1}\n"
            ended = [*lines, "ffffffff 0 EXIT 0 0"]
            text += "".join(f"{16 * i:04x} {line}\n" for i, line in enumerate(ended))
            (folder / file).write_text(text + "#END_TB\n")
        (folder / "kernelslist.g").write_text("\n".join([*files, ""]))
        return folder

    return write


@pytest.fixture(scope="session")
def test_data():
    if "PPT_TEST_DATA" not in os.environ:
        pytest.skip("PPT_TEST_DATA is not set")
    return Path(os.environ["PPT_TEST_DATA"])
