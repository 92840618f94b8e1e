"""Judges the replays, and writes the page."""

import html
import statistics
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from race.replay import Replay

LEAST_PSNR = 35
LEAST_CONTRAST = 10  # Two blank frames would agree too.
WAVE_MODELS = ["lane", "partial", "folded"]


@dataclass(frozen=True)
class Frame:
    replay: str
    call: int
    pictures: list[Path]  # llvmpipe's, gcnspv's and their difference.
    psnr: float
    contrast: float  # The standard deviation of llvmpipe's.


def faults_of(frames: list[Frame], reference: Replay, first: Replay, second: Replay) -> list[str]:
    faults = [f"{replay.name}: {complaint}" for replay in (reference, first, second)
              for complaint in dict.fromkeys(replay.complaints)]
    for frame in frames:
        place = f"{frame.replay}, call {frame.call}"
        if frame.psnr < LEAST_PSNR:
            faults.append(f"{place}: {frame.psnr:.2f} dB is less than {LEAST_PSNR}")
        if frame.contrast < LEAST_CONTRAST:
            faults.append(f"{place}: llvmpipe's frame is blank")
    if not first.totals["shaders translated"] or not second.totals["shaders loaded"]:
        faults.append("no shader went through the cache file")
    if translated := second.totals["shaders translated"]:
        faults.append(f"the second replay translated {translated} shaders")
    return faults


def figures_of(frames: list[Frame], first: Replay, second: Replay) -> dict[str, str]:
    totals = first.totals
    figures = {name: str(totals[name]) for name in ("guest shaders", "variants", "pipelines")}
    for model in WAVE_MODELS:
        count = totals[name := f"variants with the {model} model"]
        figures[name] = f"{count} ({count / max(totals['variants'], 1):.1%})"
    figures["translated in the second replay"] = str(second.totals["shaders translated"])
    if frames:
        scores = [frame.psnr for frame in frames]
        figures["PSNR"] = f"{min(scores):.1f} to {max(scores):.1f} dB"
    if counts := list(second.frames.values())[1:]:  # The first has the loading screens too.
        requests, nanoseconds = (statistics.median_low(frame[name] for frame in counts)
                                 for name in ("requests", "nanoseconds in requests"))
        figures["lookups in the median frame"] = f"{requests}, in {nanoseconds / 1e6:.2f} ms"
    return figures


def write_page(path: Path, frames: list[Frame], figures: dict[str, str], faults: list[str]) -> None:
    def row(*cells: str) -> str:
        return "<tr>" + "".join(f"<td>{cell}" for cell in cells)

    def image(picture: Path) -> str:
        address = quote(picture.relative_to(path.parent).as_posix())
        return f'<a href="{address}"><img src="{address}" alt=""></a>'

    path.write_text("\n".join([
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        "<title>SuperTuxKart through gcnspv</title>",
        "<style>body { font-family: sans-serif } img { max-width: 100% }",
        "td { padding-right: 1ex } li { color: firebrick }</style>",
        f"<h1>SuperTuxKart through gcnspv: {'failed' if faults else 'passed'}</h1>",
        "<ul>", *(f"<li>{html.escape(fault)}" for fault in faults), "</ul>",
        "<table>", *(row(html.escape(name), html.escape(value)) for name, value in figures.items()),
        "</table>",
        "<table><tr><th>call<th>PSNR<th>llvmpipe<th>gcnspv<th>difference, times 8",
        *(row(str(frame.call), f"{frame.psnr:.1f}&nbsp;dB", *map(image, frame.pictures))
          for frame in frames),
        "</table>\n"]), encoding="utf-8")
