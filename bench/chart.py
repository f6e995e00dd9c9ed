"""Draws how far Lazaret is ahead of its peers, from the latest full-size run of each workload."""

import json
import math
from html import escape
from pathlib import Path

from bench.report import Lead, figure
from bench.sides import BUILD

SAVED = BUILD / "bench" / "leads.json"
WIDTH, LEFT, RIGHT, TOP, ROW = 900, 440, 70, 56, 20
LONGEST = 32  # A longer bar would squeeze the others, and its figure is printed anyway.
MET, MISSED, INK, RULE = "#1a7f64", "#c98a1b", "#1f2328", "#d0d7de"


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _upright(x: float, top: float, height: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x:.0f} {top}v{height}" stroke="{colour}" stroke-width="{width}"/>'


def svg(leads: list[Lead]) -> str:
    """Bars on a logarithmic scale, which start where Lazaret and the peer are level."""
    low = min(math.floor(math.log2(min(lead.ratio for lead in leads))), 0)
    high = math.ceil(math.log2(max(max(min(lead.ratio, LONGEST), lead.target) for lead in leads)))
    height = TOP + ROW * len(leads) + 12

    def x(ratio: float) -> float:
        return LEFT + (math.log2(min(ratio, LONGEST)) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [_text(10, 22, "Lazaret's lead over each peer. A tick marks the target; amber bars fall short of it.")]
    for step in (2.0**power for power in range(low, high + 1)):
        parts.append(_upright(x(step), TOP, ROW * len(leads), RULE) + _text(x(step), TOP - 8, f"{step:g}x", "middle"))
    for row, (what, ratio, target) in enumerate(leads):
        y, (left, right) = TOP + row * ROW, sorted((x(1), x(ratio)))
        colour = MET if ratio >= target else MISSED
        parts.append(_text(10, y + 14, what) + _text(WIDTH - 8, y + 14, f"{figure(ratio)}x", "end"))
        parts.append(f'<rect x="{left:.0f}" y="{y + 4}" width="{right - left:.0f}" height="12" fill="{colour}"/>')
        parts.append(_upright(x(target), y + 2, 16, INK, 2))
    frame = f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{INK}"'
    paper = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', paper, *parts, "</svg>", ""])


def update(leads: list[Lead], file: Path) -> None:
    saved = json.loads(SAVED.read_text()) if SAVED.exists() else {}
    saved |= {lead.what: lead for lead in leads}
    SAVED.write_text(json.dumps(saved, indent=1))
    if saved:
        file.write_text(svg([Lead(*saved[what]) for what in sorted(saved)]))
        print(f"\nThe chart is in {file}")
