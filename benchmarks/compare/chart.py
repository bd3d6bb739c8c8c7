"""The README's chart. It brings its own background, because an image cannot see the page's."""

from collections.abc import Mapping
from html import escape

_WIDTH, _TOP, _ROW = 560, 66, 30
_BARS_AT, _FULL_BAR = 110, 430
_STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 }
.card { fill: #f6f8fa; stroke: #d1d9e0 } .note { font-size: 12px; fill: #59636e } .strong { font-weight: 600 }
.track { fill: #e6eaef } .peer { fill: #818b98 } .ours { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .card { fill: #151b23; stroke: #3d444d } .note { fill: #9198a1 }
  .track { fill: #262c36 } .peer { fill: #768390 } .ours { fill: #4493f8 }
}
"""


def bars(title: str, note: str, shares: Mapping[str, float], *, ours: str) -> str:
    """A bar for each share, on a scale from 0 to 100%, longest first."""
    height = _TOP + _ROW * len(shares) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="card" x="0.5" y="0.5" width="{_WIDTH - 1}" height="{height - 1}" rx="6"/>',
        f'<text class="strong" x="20" y="30">{escape(title)}</text>',
        f'<text class="note" x="20" y="49">{escape(note)}</text>',
    ]
    for row, (name, share) in enumerate(sorted(shares.items(), key=lambda each: -each[1])):
        y, length = _TOP + _ROW * row, round(_FULL_BAR * share)
        colour, weight = ("ours", ' class="strong"') if name == ours else ("peer", "")
        parts += [
            f'<text{weight} x="20" y="{y + 15}">{escape(name)}</text>',
            f'<rect class="track" x="{_BARS_AT}" y="{y}" width="{_FULL_BAR}" height="20" rx="3"/>',
            f'<rect class="{colour}" x="{_BARS_AT}" y="{y}" width="{length}" height="20" rx="3"/>',
            f'<text{weight} x="{_BARS_AT + length + 8}" y="{y + 15}">{share:.0%}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
