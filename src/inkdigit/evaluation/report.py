"""The evaluation as one HTML page that needs nothing else."""

import base64
import math
from collections.abc import Callable, Sequence
from html import escape
from pathlib import PurePath

import cv2

from inkdigit.evaluation import metrics
from inkdigit.evaluation.scoring import Trial
from inkdigit.imaging.geometry import Strip
from inkdigit.imaging.line import Grey, scaled
from inkdigit.records import Reading, value_text

MOST_MISTAKES = 300
STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1e293b;max-width:1080px}
body{margin:2rem auto;padding:0 1rem}
h1{font-size:1.5rem;overflow-wrap:anywhere}h2{font-size:1.1rem;margin-top:2rem}
p,small{color:#556}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.2rem .55rem;text-align:right}.figures th{text-align:left;font-weight:500}
.figures tr{border-bottom:1px solid #e2e8f0}.scroll{overflow-x:auto}
.row{display:flex;flex-wrap:wrap;gap:0 2.5rem}svg{width:460px;max-width:100%;font-size:12px}
.cards{display:grid;grid-template-columns:repeat(auto-fill,minmax(240px,1fr));gap:.8rem}
figure{margin:0;padding:.5rem;border:1px solid #e2e8f0;border-radius:6px;overflow-wrap:anywhere}
figure.skipped{border-color:#b91c1c}img{max-width:100%;max-height:96px;display:block}
"""


def page(
    title: str,
    model: str,
    trials: Sequence[Trial],
    figures: metrics.Metrics,
    picture_of: Callable[[Reading], Grey | None],
) -> str:
    rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in figures.lines())
    mistakes = sorted((t for t in trials if not t.right), key=lambda t: -t.reading.confidence)
    cards = "".join(_card(t, picture_of(t.reading)) for t in mistakes[:MOST_MISTAKES])
    cut = f" The first {MOST_MISTAKES} are shown." if len(mistakes) > MOST_MISTAKES else ""
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>Evaluation of {escape(title)}</title><style>{STYLE}</style>
<h1>Evaluation of {escape(title)}</h1><p>Model {escape(model)}. Intervals are at 95%.</p>
<table class="figures">{rows}</table>
<div class="row"><div><h2>Read rate against error</h2>{_read_rate_plot(trials)}</div>
<div><h2>Reliability</h2>{_reliability_plot(trials)}</div></div>
<h2>Confusion matrix</h2><p>A row for each character in the labels, a column for what was read.
∅ is a character missed or added.</p><div class="scroll">{_confusion_table(trials)}</div>
<h2>{len(mistakes)} mistakes, most confident first</h2>
<p>Confident mistakes are often wrong labels. A red frame marks one that skipped review.{cut}</p>
<div class="cards">{cards}</div></html>
"""


def _at(x: float, y: float) -> tuple[float, float]:
    return round(55 + 385 * x, 1), round(275 - 260 * y, 1)


def _plot(marks: str, across: str, up: str, top: float) -> str:
    parts = []
    for step in range(6):
        (x, bottom), (left, y) = _at(step / 5, 0), _at(0, step / 5)
        parts.append(
            f'<path d="M{x} 15V{bottom}M{left} {y}H440" stroke="#e2e8f0"/>'
            f'<text x="{x}" y="292" text-anchor="middle">{step * 20}%</text>'
            f'<text x="49" y="{y + 4}" text-anchor="end">{round(step * 20 * top, 2):g}%</text>'
        )
    return (
        f'<svg viewBox="0 0 460 320" role="img" aria-label="{up} against {across}">'
        f"{''.join(parts)}{marks}"
        f'<text x="247" y="312" text-anchor="middle">{across}</text>'
        f'<text transform="translate(12 145) rotate(-90)" text-anchor="middle">{up}</text></svg>'
    )


def _read_rate_plot(trials: Sequence[Trial]) -> str:
    read, error = metrics.read_rate_curve(trials)
    top = max(1, math.ceil(float(error[-1:].max(initial=0)) * 40)) / 40
    step = max(1, len(read) // 600)
    points = (
        _at(x, min(1, y / top))
        for x, y in zip(read[::-step].tolist(), error[::-step].tolist(), strict=True)
    )
    line = " ".join(f"{x},{y}" for x, y in points)
    marks = f'<polyline points="{line}" fill="none" stroke="#1d4ed8" stroke-width="2"/>'
    return _plot(marks, "Read without review", "Wrong among those", top)


def _reliability_plot(trials: Sequence[Trial]) -> str:
    marks = '<path d="M55 275L440 15" stroke="#94a3b8" stroke-dasharray="4"/>'
    for confidence, right, size in metrics.reliability(trials):
        (x, y), radius = _at(confidence, right), 2 + 10 * math.sqrt(size / len(trials))
        marks += f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" fill="#1d4ed8" opacity=".7">'
        marks += f"<title>{size} readings</title></circle>"
    return _plot(marks, "Confidence", "Wholly right", 1)


def _confusion_table(trials: Sequence[Trial]) -> str:
    counts = metrics.confusions(trials)
    symbols = sorted(
        {s for pair in counts for s in pair}, key=lambda s: (not s.isdigit(), not s, s)
    )
    worst = max((count for (a, b), count in counts.items() if a != b), default=1)

    def cell(wanted: str, got: str) -> str:
        count = counts[wanted, got]
        tint = "#e2e8f0" if wanted == got else f"rgba(220,38,38,{0.6 * count / worst:.2f})"
        return f'<td style="background:{tint}">{count or ""}</td>'

    names = [f"<th>{escape(symbol or '∅')}</th>" for symbol in symbols]
    rows = (
        name + "".join(cell(wanted, got) for got in symbols)
        for wanted, name in zip(symbols, names, strict=True)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><tr><th></th>{''.join(names)}</tr>{body}</table>"


def _card(trial: Trial, image: Grey | None) -> str:
    reading, picture = trial.reading, ""
    if image is not None:
        if reading.box and reading.box.height * 5 < len(image):
            x, y, width, height = Strip.of_box(*reading.box).padded(2, 0.7).box(image.shape)
            image = image[y : y + height, x : x + width]
        scale = min(96 / image.shape[0], 480 / image.shape[1])
        small = scaled(image, scale)
        data = base64.b64encode(cv2.imencode(".jpg", small)[1].tobytes()).decode()
        picture = f'<img alt="" src="data:image/jpeg;base64,{data}">'
    got = (value_text(reading.value) if trial.label.kind == "value" else None) or reading.text
    where = PurePath(reading.source).name + (f", page {reading.page}" if reading.page > 1 else "")
    return (
        f'<figure class="{"skipped" if trial.skips_review else ""}">{picture}<figcaption>'
        f"label <b>{escape(trial.label.text or 'empty')}</b>, "
        f"read <b>{escape(got or 'nothing')}</b><br>"
        f"<small>{reading.confidence:.1%}, {reading.status}, {escape(where)}</small>"
        "</figcaption></figure>"
    )
