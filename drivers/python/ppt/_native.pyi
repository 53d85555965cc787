version: str

class Error(Exception): ...

class Gpu:
    def __init__(self, name_or_path: str, assignments: list[str], /) -> None: ...
    @property
    def name(self) -> str: ...
    def settings(self) -> dict[str, str]: ...
    def yaml(self) -> str: ...

def shipped_gpus() -> list[str]: ...
def predict(
    folder: str, gpu: Gpu, options: dict[str, str], threads: int, advises: bool, /
) -> str: ...
def sweep(
    plan_or_file: str,
    is_file: bool,
    by_design: bool,
    options: dict[str, str],
    threads: int,
    page: str | None,
    journal: str | None,
    program: str,
    /,
) -> tuple[bytes, bytes]: ...
def launch(
    ptx: str,
    kernel: str,
    grid: list[int],
    block: list[int],
    arguments: list[bytes | int | float | memoryview],
    shared: int,
    registers: int | None,
    cluster: list[int] | None,
    carveout: int | None,
    gpu: Gpu,
    options: dict[str, str],
    threads: int,
    advises: bool,
    /,
) -> tuple[bytes, bytes]: ...
