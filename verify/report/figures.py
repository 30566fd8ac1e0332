"""The plots of a claim: its rate with the controls, or the constant that it needs."""

import io
import itertools
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from verify.claims.results import Growth, Rate, Result, Series
from verify.report.outline import counted
from verify.report.store import file_stem

_MAIN = "#0b5394"
_CONTROLS = (("#b3261e", "v"), ("#c25e00", "^"), ("#8e44ad", "X"), ("#7f4f24", "P"))
_DIAGNOSTICS = (("#1b7f5c", "s"), ("#3d8fb0", "D"), ("#8a8a2b", "p"), ("#666666", "h"))
_DASHES = ("-.", (0, (5, 5)), (0, (1, 3)))
_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "rlverify", "svg.fonttype": "none", "text.parse_math": False, "font.size": 10,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "axes.spines.top": False, "axes.spines.right": False, "lines.markersize": 5,
}  # fmt: skip
_WIDTH, _AXES_HEIGHT, _LEGEND_LINE = 5.2, 2.7, 0.19
"""Inches. The legend is below the axes, so that the plot can be read on a phone."""


@dataclass(frozen=True)
class Plot:
    file: str
    caption: str
    key: list[tuple[str, str]]
    """What some of its curves are."""
    draw: Callable[[Any], None]


def plots(result: Result) -> list[Plot]:
    """List a result's plots, without drawing them."""
    stem = f"figures/{file_stem(result.id)}"
    if (rate := result.rate) is not None:
        runs = counted(rate.repeats, "run")
        caption = (
            f"The {rate.measured} against {rate.variable}. Each point has {runs} of every "
            f"instance ({rate.instances:,} in all). Shading is a 95% bootstrap "
            "interval. A control must miss the slope or the level."
        )
        controls = [twin.rate for twin in result.twins if twin.rate is not None]
        key = [(series.label, series.summary) for series in rate.diagnostics if series.summary]
        return [Plot(f"{stem}.svg", caption, key, partial(_draw_rate, rate, controls))]
    growths = _growths(result)
    twins = [(t.id.split("/")[-1], g) for t in result.twins for g in _growths(t) if g.limit == "oo"]
    found = []
    if families := [growth for growth in growths if growth.label]:
        caption = "The constant needed along each family. A bound with a constant levels off."
        key = list({growth.label: growth.summary for growth in families if growth.summary}.items())
        draw = partial(_draw_needs, families, [pair for pair in twins if pair[1].label])
        found.append(Plot(f"{stem}--families.svg", caption, key, draw))
    if searched := [growth for growth in growths if not growth.label]:
        caption = "The constant needed on the worst instances found, as each parameter grows."
        draw = partial(_draw_needs, searched, [pair for pair in twins if not pair[1].label])
        found.append(Plot(f"{stem}--search.svg", caption, [], draw))
    return found


def _growths(result: Result) -> list[Growth]:
    growths = result.constant.growths if result.constant and result.kind == "open constant" else []
    return [growth for growth in growths if growth.points]


def svg(plot: Plot) -> str:
    """Draw a plot, with its legend below it."""
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        plot.draw(axes)
        axes.grid(color="#e4e4e4")
        handles = [line for line in axes.lines if line.get_gid()]
        names = [textwrap.fill(str(line.get_gid()), 68, max_lines=3) for line in handles]
        for line in handles:
            line.set_gid(None)
        # A layout engine would draw everything twice.
        legend = _LEGEND_LINE * sum(name.count("\n") + 1 for name in names) + 0.15
        height = legend + 0.45 + _AXES_HEIGHT + 0.1
        figure.set_size_inches(_WIDTH, height)
        axes.set_position((0.17, (legend + 0.45) / height, 0.77, _AXES_HEIGHT / height))
        figure.legend(
            handles, names, loc="upper left", bbox_to_anchor=(0.02, legend / height), fontsize=9,
            frameon=False, handlelength=3, borderaxespad=0,
        )  # fmt: skip
        text = io.StringIO()
        metadata = dict.fromkeys(["Date", "Creator", "Type", "Format"])
        figure.savefig(text, format="svg", metadata=metadata)
    return text.getvalue()


def _line(axes: Any, x: Any, y: Any, name: str, **style: Any) -> None:
    # Not `label`, for matplotlib drops one that starts with an underscore.
    axes.plot(x, y, gid=name, **{"linewidth": 1.1, **style})


def _series(axes: Any, series: Series, name: str, look: tuple[str, str], **style: Any) -> None:
    slope = "" if series.slope is None else f": slope {round(series.slope, 2) + 0.0:.2f}"
    _line(axes, series.points, series.errors, name + slope, color=look[0], marker=look[1], **style)
    axes.fill_between(series.points, series.lows, series.highs, color=look[0], alpha=0.18, lw=0)


def _draw_rate(rate: Rate, controls: list[Rate], axes: Any) -> None:
    _series(axes, rate, "measured", (_MAIN, "o"), linewidth=2.2, zorder=5)
    if min(rate.errors) > 0:
        x = np.array(rate.points)
        level = np.exp(np.mean(np.log(rate.errors / x**rate.predicted)))
        # It runs past the ends, or a good fit would hide it.
        ends = np.array([x.min(), x.max()]) * (x.max() / x.min()) ** np.array([-0.08, 0.08])
        style = {"color": "black", "linestyle": ":", "linewidth": 1.6, "zorder": 6}
        name = f"predicted slope {rate.predicted:.3g}"
        _line(axes, ends, level * ends**rate.predicted, name, **style)
    others = {name: y for name, y in rate.references.items() if y != rate.levels}
    names = ["declared level", *(name for name in rate.references if name not in others)]
    _line(axes, rate.points, rate.levels, ": ".join(names), color="black")
    for (name, values), dashes in zip(others.items(), itertools.cycle(_DASHES)):
        _line(axes, rate.points, values, name, color="#555555", linestyle=dashes)
    for series, look in zip(rate.diagnostics, itertools.cycle(_DIAGNOSTICS)):
        _series(axes, series, series.label, look, markerfacecolor="white")
    for control, look in zip(controls, itertools.cycle(_CONTROLS)):
        _series(axes, control, f"{control.label} (control)", look, linestyle="--")
    _scale(axes, rate.variable, rate.measured)


def _draw_needs(growths: list[Growth], twins: list[tuple[str, Growth]], axes: Any) -> None:
    def draw(growth: Growth, name: str, look: tuple[str, str], **style: Any) -> None:
        name = f"{name}, against {growth.variable}" if name else f"against {growth.variable}"
        slope = "" if growth.exponent is None else f": slope {round(growth.exponent, 2) + 0.0:.2f}"
        style |= {"color": look[0], "marker": look[1]}
        _line(axes, growth.points, growth.needed, name + slope, **style)

    for growth, look in zip(growths, itertools.cycle([(_MAIN, "o"), *_DIAGNOSTICS])):
        draw(growth, growth.label, look, linewidth=1.8)
    for (twin, growth), look in zip(twins, itertools.cycle(_CONTROLS)):
        name = f"{twin} (twin)" + f" on {growth.label}" * bool(growth.label)
        draw(growth, name, look, linestyle="--")
    variables = dict.fromkeys(growth.variable for growth in [*growths, *(g for _, g in twins)])
    _scale(axes, ", ".join(variables), "constant needed")
    low, high = axes.get_ylim()
    if low > 0 and high < 4 * low:  # or a constant that barely moves would look steep
        middle = (low * high) ** 0.5
        axes.set_ylim(middle / 2, middle * 2)


def _scale(axes: Any, across: str, up: str) -> None:
    from matplotlib.ticker import LogLocator

    for axis, name, column in ((axes.xaxis, across, 0), (axes.yaxis, up, 1)):
        axis.set_label_text(name)
        values = np.concatenate([line.get_xydata()[:, column] for line in axes.lines])
        if (positive := values[values > 0]).size:
            axes.set(**{f"{axis.axis_name}scale": "log"})
            narrow = positive.max() < 100 * positive.min()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,), numticks=7))
            axis.set_major_formatter(lambda value, _: _tick(value))
    measured = (line for line in axes.lines if line.get_marker() != "None")
    points = sorted({x for line in measured for x in line.get_xdata()})
    if points[0] > 0 and len(points) > 1:
        gaps = np.diff(np.log(points))
        if gaps.min() > gaps.sum() / 8:  # their labels have room
            axes.set_xticks(points)
    axes.minorticks_off()


def _tick(value: float) -> str:
    if 1e-6 < value < 0.25 and np.log2(value).is_integer():
        return f"1/{1 / value:,.0f}"
    if 1_000 <= value < 1e6:
        return f"{value:,.0f}"
    return f"{value:.3g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
