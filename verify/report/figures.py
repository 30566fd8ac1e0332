"""The plot of a rate claim, with its controls."""

import io
import itertools
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from verify.claims.results import Result, Series

_MAIN = "#0b5394"
_CONTROLS = (("#b3261e", "v"), ("#d9730d", "^"), ("#8e44ad", "X"), ("#7f4f24", "P"))
_DIAGNOSTICS = (("#1b7f5c", "s"), ("#5aa9c9", "D"), ("#8a8a2b", "p"), ("#666666", "h"))
_DASHES = ("-.", (0, (5, 5)), (0, (1, 3)))


def _draw(axes: Any, series: Series, label: str, colour: str, marker: str, **style: Any) -> None:
    slope = "" if series.slope is None else f": slope {round(series.slope, 2) + 0.0:.2f}"
    axes.plot(series.points, series.errors, color=colour, marker=marker, markersize=5,
              label=f"{label}{slope}", **style)  # fmt: skip
    axes.fill_between(series.points, series.lows, series.highs, color=colour, alpha=0.18, lw=0)


def rate_figure(result: Result) -> str:
    """SVG. Bands are 95% bootstrap intervals."""
    rate = result.rate
    assert rate is not None
    with matplotlib.rc_context({"svg.hashsalt": "rlverify", "text.parse_math": False}):
        figure = Figure(figsize=(8.6, 4), layout="constrained")
        axes = figure.add_subplot(xscale="log", yscale="log")
        _draw(axes, rate, "measured", _MAIN, "o", linewidth=2.2, zorder=5)
        x = np.array(rate.points)
        if min(rate.errors) > 0:
            guide = x**rate.predicted * np.exp(np.mean(np.log(rate.errors / x**rate.predicted)))
            axes.plot(
                x,
                guide,
                ":",
                color="black",
                zorder=6,
                label=f"predicted slope {rate.predicted:.3g}",
            )
        others = {name: y for name, y in rate.references.items() if y != rate.levels}
        names = ["declared level", *(name for name in rate.references if name not in others)]
        axes.plot(x, rate.levels, color="black", linewidth=1, label=": ".join(names))
        for (name, values), dashes in zip(others.items(), itertools.cycle(_DASHES)):
            axes.plot(x, values, color="#555555", linewidth=1.2, linestyle=dashes, label=name)
        for series, look in zip(rate.diagnostics, itertools.cycle(_DIAGNOSTICS)):
            _draw(axes, series, series.label, *look, linewidth=1, markerfacecolor="white")
        controls = [twin.rate for twin in result.twins if twin.rate is not None]
        for control, look in zip(controls, itertools.cycle(_CONTROLS)):
            _draw(axes, control, f"{control.label} (control)", *look, linewidth=1, linestyle="--")
        axes.set(xlabel=rate.variable, ylabel=rate.measured)
        ticks = sorted({point for series in (rate, *rate.diagnostics) for point in series.points})
        axes.set_xticks(
            ticks, [f"{value:.3g}".replace("e+0", "e").replace("e-0", "e-") for value in ticks]
        )
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(lambda y, _: f"{y:g}" if _labels_minor(axes, y) else "")
        axes.grid(color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside right upper", frameon=False, fontsize=9)
        svg = io.StringIO()
        figure.savefig(
            svg,
            format="svg",
            metadata={"Date": None, "Creator": None, "Type": None, "Format": None},
        )
    return svg.getvalue()


def _labels_minor(axes: Any, y: float) -> bool:
    low, high = axes.get_ylim()
    return bool(high < 100 * low and f"{y:e}"[0] in "25")
