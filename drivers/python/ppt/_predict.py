import json
import os
import pathlib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from ppt import _native
from ppt._display import Report, Rows
from ppt._gpu import Gpu, as_gpu
from ppt._values import Isa, Launch, Path, Value, flattened, options_of, threads_of


def predict(
    app: Path,
    gpu: Path | Gpu,
    *,
    granularity: int = 2,
    launch: Launch = "isolated",
    kernels: str | int | Iterable[int] | None = None,
    isa: Isa | None = None,
    strict: bool = False,
    advice: bool = True,
    threads: int | None = None,
) -> dict[str, Any]:
    """What `ppt --json` gives for a trace folder. It writes no file.

    Raises Error for bad input or a kernel that fails.
    """
    gpu = as_gpu(gpu)
    options = options_of(
        granularity=granularity, launch=launch, kernels=kernels, isa=isa, strict=strict
    )
    text = _native.predict(os.fspath(app), gpu._loaded, options, threads_of(threads), advice)
    report: dict[str, Any] = json.loads(text)
    if failures := report["failures"]:
        raise _native.Error("{message} (kernel {id})".format_map(failures[0]))
    return Report(report, gpu=gpu.name)


def _in_plan(gpu: Path | Gpu) -> str | dict[str, str]:
    if isinstance(gpu, Gpu):
        return {"name": gpu.name, "base": gpu._source, **gpu._changes}
    return os.fspath(gpu)


def _absolute(path: Path | None) -> str | None:
    return None if path is None else str(pathlib.Path(path).absolute())


def sweep(
    plan: Path | None = None,
    *,
    apps: Path | Iterable[Path] = (),
    gpus: Path | Gpu | Iterable[Path | Gpu] = (),
    vary: Mapping[str, Value] | None = None,
    points: Iterable[Mapping[str, Value]] = (),
    set: Mapping[str, Value] | None = None,
    samples: int | None = None,
    search: int | None = None,
    seed: int | None = None,
    baseline: Path | Gpu | None = None,
    where: str | Iterable[str] = (),
    designs: bool = False,
    granularity: int | None = None,
    launch: Launch | None = None,
    kernels: str | int | Iterable[int] | None = None,
    isa: Isa | None = None,
    strict: bool | None = None,
    threads: int | None = None,
    journal: Path | None = None,
    html: Path | None = None,
) -> list[dict[str, Any]]:
    """A flat row for each point and kernel, as `pandas.DataFrame` takes them.

    With `designs`, there is a row for each design in their place.
    Give a plan's file, or its sections as arguments. With a `journal`, results are kept in that
    file, and a later call with the same inputs predicts only what is not there yet.
    """
    sections: dict[str, object] = {
        "apps": [
            os.fspath(app) for app in ([apps] if isinstance(apps, str | os.PathLike) else apps)
        ],
        "gpus": [
            _in_plan(g) for g in ([gpus] if isinstance(gpus, str | os.PathLike | Gpu) else gpus)
        ],
        "vary": flattened(vary or {}),
        "points": [flattened(point) for point in points],
        "set": flattened(set or {}),
        "where": [where] if isinstance(where, str) else list(where),
    }
    if baseline is not None:
        sections["baseline"] = _in_plan(baseline)
    if plan is not None and any(sections.values()):
        raise TypeError("give a plan's file, or its sections as arguments; not both")
    options = options_of(
        samples=samples, search=search, seed=seed, granularity=granularity, launch=launch
    )
    text, of_designs = _native.sweep(
        json.dumps(sections, ensure_ascii=False) if plan is None else os.fspath(plan),
        plan is not None,
        designs,
        options | options_of(kernels=kernels, isa=isa, strict=strict),
        threads_of(threads),
        _absolute(html),
        _absolute(journal),
        _native.__file__,
    )
    results = json.loads(text)
    for warning in results["warnings"]:
        warnings.warn(warning, stacklevel=2)
    return Rows(json.loads(of_designs) if designs else results["rows"])
