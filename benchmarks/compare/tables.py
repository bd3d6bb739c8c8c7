"""The results as Markdown tables. docs/benchmarks.md holds all but that of the trials."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from benchmarks.compare.contest import Standing, lead
from benchmarks.compare.race import Times
from benchmarks.compare.scenarios import Outcome


def search(ours: Sequence[Standing], peers: Sequence[Standing]) -> str:
    """The lead is that of the first of ours."""
    head = ["", "Recall, 300 tokens", "memflush's lead", "Recall, 1,000", "Time", "CPU", "Memory", "Install"]
    rows = [
        [
            each.name,
            f"{100 * fmean(each.small):.1f}%",
            _lead(ours[0], each) if each in peers else "",
            f"{100 * fmean(each.large):.1f}%",
            f"{each.milliseconds:.0f} ms",
            f"{each.cpu_milliseconds:.0f} ms",
            f"{each.resident_bytes / 1e6:,.0f} MB",
            f"{each.installed_bytes / 1e6:,.0f} MB" if each.installed_bytes else "built in",
        ]
        for each in [*ours, *peers]
    ]
    return _table(head, rows)


def trials(peers: Sequence[Standing]) -> str:
    rows = [
        [
            f"{peer.name}: {setting}",
            f"{100 * share:.0f}%",
            f"{100 * peer.finals[setting]:.1f}%" if setting in peer.finals else "",
            "yes" if setting == peer.setting else "",
        ]
        for peer in peers
        for setting, share in peer.trials.items()
    ]
    return _table(["Recall, 300 tokens", "First conversation", "All", "Chosen"], rows)


def speed(times: Times) -> str:
    pairs = {
        "The search itself": (times.host_inside, times.ours_inside),
        "The tool call, over HTTP": (times.host_tool, times.ours_tool),
    }
    rows = [
        [name, f"{host:.0f} ms", f"{ours:.0f} ms", f"{host / ours:.1f}"]
        for name, (host, ours) in pairs.items()
    ]
    return _table(["", "OpenClaw", "memflush", "Times faster"], rows)


def flush(host: Mapping[str, Outcome], ours: Mapping[str, Outcome]) -> str:
    head = ["OpenClaw / memflush", "Decisions", "Compactions", "Lost", "Duplicated", "Flush input tokens"]
    fields = ["compactions", "lost", "duplicated", "flush_tokens"]
    rows = [
        [
            name,
            str(ours[name].planted),
            *(f"{getattr(host[name], field):,} / {getattr(ours[name], field):,}" for field in fields),
        ]
        for name in ours
    ]
    return _table(head, rows)


def _lead(ours: Standing, peer: Standing) -> str:
    points, margin = lead(ours.small, peer.small)
    return f"{100 * points:.1f} ± {100 * margin:.1f}"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [head, *rows]]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(head) - 1), *lines[1:]])
