"""The ladders: kernels that are improved step by step."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Ladder:
    name: str
    gpu: str
    architecture: str
    size: int
    changes: tuple[str, ...]  # the kind of advice that each step after the first follows

    @property
    def source(self) -> Path:
        return Path(__file__).resolve().parent.parent / f"ladders/{self.name}.cu"


LADDERS = (
    Ladder(
        "sgemm",
        "A100",
        "sm_80",
        4096,
        (
            "coalesce",
            "shared_tiles",
            "register_tiles",
            "register_tiles",
            "tensor_cores",
            "async_copies",
        ),
    ),
    Ladder("reduction", "A100", "sm_80", 1 << 24, ("division", "bank_conflicts", "more_work")),
    Ladder("transpose", "A100", "sm_80", 4096, ("coalesce", "bank_conflicts", "more_work")),
    Ladder("softmax", "A100", "sm_80", 16384, ("coalesce", "rereads", "wider_accesses")),
    Ladder("hopper", "H100", "sm_90a", 4096, ("async_copies", "group_products", "deeper_pipeline")),
)
