"""Results as kinds of dict and list that a notebook shows as tables."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

MOST_ROWS = 30
KERNEL_TITLES = (
    "kernel",
    "time (us)",
    "interval",
    "bottleneck",
    "GFLOP/s",
    "of peak",
    "DRAM's peak",
)


def _table(titles: Iterable[str], rows: Sequence[Iterable[object]], more: int = 0) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    rest = f"<p>and {more:,} more</p>" if more > 0 else ""
    return f"<table>{line('th', titles)}{body}</table>{rest}"


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return "" if cell is None else html.escape(str(cell))


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{_text(item)}</li>" for item in items) + "</ul>"


def _row_of(kernel: dict[str, Any]) -> list[object]:
    rate = None if kernel["flops"] is None else kernel["flops"] / kernel["time_us"] / 1e3
    shares = [
        None if share is None else f"{share:.0%}" for share in kernel["share_of_peak"].values()
    ]
    interval = " to ".join(map(_text, kernel["interval_us"]))
    return [kernel["label"], kernel["time_us"], interval, kernel["bottleneck"], rate, *shares]


def _markup_of(kernels: Sequence[dict[str, Any]], gpu: str, warnings: Iterable[str]) -> str:
    """Of many launches, the longest are shown."""
    total = sum(kernel["time_us"] for kernel in kernels)
    if len(kernels) > MOST_ROWS:
        kernels = sorted(kernels, key=lambda kernel: -kernel["time_us"])
    shown = kernels[:MOST_ROWS]
    advice = {
        (kernel["label"], one["kind"]): f"{kernel['label']}: {one['text']} "
        f"({kernel['time_us'] / one['time_us']:.2f}x)"
        for kernel in shown
        for one in kernel["advice"]
    }
    return (
        f"<p>{_text(total)} us on {_text(gpu)}</p>"
        + _table(KERNEL_TITLES, [_row_of(kernel) for kernel in shown], len(kernels) - MOST_ROWS)
        + _list([*advice.values(), *(f"Warning: {warning}" for warning in warnings)])
    )


class Report(dict[str, Any]):
    def _repr_html_(self) -> str:
        return _markup_of(self["kernels"], self["gpu"], self["warnings"])


class Kernel(dict[str, Any]):
    def _repr_html_(self) -> str:
        return _markup_of([self], self["gpu"], self["warnings"])


class Rows(list[dict[str, Any]]):
    def _repr_html_(self) -> str:
        """A kernel's many further columns are left out."""
        columns = list(self[0]) if self else []
        if "bottleneck" in columns:
            columns = [*columns[: columns.index("cycles")], "time_us", "bottleneck"]
        rows = [[row[column] for column in columns] for row in self[:MOST_ROWS]]
        return _table(columns, rows, len(self) - MOST_ROWS)
