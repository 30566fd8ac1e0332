"""The MDPs among a witness's inputs, drawn as SVG."""

import math
from html import escape

from verify.claims.results import Counterexample
from verify.report.models import MOST_ARROWS, Model, models, witness_lines

_MOST_STATES, _MOST_PAIRS = 8, 16
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#7f7f7f")
_RADIUS, _LINE = 20, 15


def mdp_svg(counterexample: Counterexample) -> str | None:
    """Inline SVG of each MDP among the inputs; None if there is none small enough to read."""
    inputs, domain, roles = counterexample.inputs, counterexample.domain, counterexample.roles
    panels = [
        (model, step)
        for model in models(inputs, domain, roles, counterexample.values)
        for step in model.steps
        if model.kernels.shape[1] <= _MOST_STATES and model.kernels.shape[2] <= _MOST_PAIRS
        if model.actions[-1][1] < len(_COLOURS)
    ]
    arrows = sum(max(1, len(move[3])) for model, step in panels for move in model.moves(step))
    if not 0 < arrows <= MOST_ARROWS:
        return None
    drawn = [_panel(model, step) for model, step in panels]
    width, height = max(panel[1] for panel in drawn), max(panel[2] for panel in drawn)
    columns = min(len(drawn), max(1, int(900 // width)))
    groups = [
        f'<g transform="translate({k % columns * width:.0f} {k // columns * height:.0f})">'
        f"{body}</g>"
        for k, (body, _, _) in enumerate(drawn)
    ]
    width, height = columns * width, math.ceil(len(drawn) / columns) * height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
        f'height="{height:.0f}" color="#1f2328" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" '
        'style="max-width:100%;height:auto;background:white" '
        f'font-family="sans-serif" font-size="12" fill="currentColor">'
        f"<title>{escape(chr(10).join(witness_lines(counterexample)).strip())}</title>"
        f"{''.join(groups)}</svg>"
    )


def _panel(model: Model, step: int) -> tuple[str, float, float]:
    """States in a row, each with its rewards beneath. Arrows arch over them or loop back."""
    states, A, S = model.kernels.shape[1:]
    moves, actions = list(model.moves(step)), model.actions

    def row(action: int, text: str) -> tuple[int, str]:
        name, colour = actions[action]
        return colour, f"{name}: " * bool(name) + text

    labels: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for state, action, _, chances in moves:
        for following, chance in chances.items():
            labels.setdefault((state, following), []).append(row(action, chance))
    for arrow, rows in labels.items():  # a game has too many pairs to repeat one chance for each
        chances_of_all = {text.rpartition(": ")[2] for _, text in rows}
        if model.replies and len(rows) == A > 1 and len(chances_of_all) == 1:
            labels[arrow] = [(len(_COLOURS) - 1, f"any pair: {chances_of_all.pop()}")]
    rewards = [[row(a, r) for s, a, r, _ in moves if s == state and r] for state in range(S)]
    # Chances have half of the gap between two states, and rewards all of it.
    widths = [14 * len(text) + 54 for rows in labels.values() for _, text in rows]
    gap = max([180, *widths, *(7 * len(text) + 40 for rows in rewards for _, text in rows)])
    lane = _LINE * (max(map(len, labels.values())) if model.replies else A) + 14
    rise = max([1 + t - s for s, t in labels if t > s] + [1.5 * bool(labels)]) * lane + 50
    rise += _LINE * len(model.notes)
    back = max([s - t for s, t in labels] + [0])
    fall = (back - 0.4 * (back == 1)) * lane + 20
    centres = [complex(gap * (state + 0.5), rise) for state in range(S)]
    title = model.name + f", step {step}" * model.by_step
    parts = [f'<text x="8" y="16" font-weight="bold">{escape(title[:60])}</text>']
    for line, note in enumerate(model.notes, 1):
        parts.append(f'<text x="8" y="{16 + _LINE * line}">{escape(note)}</text>')
    for (state, following), rows in labels.items():
        parts.append(_arrow(centres[state], centres[following], lane, gap, rows))
    for state, centre in enumerate(centres):
        parts += [
            f'<circle cx="{centre.real:.0f}" cy="{rise:.0f}" r="{radius}" fill="none" '
            'stroke="currentColor" stroke-width="1.5"/>'
            for radius in [_RADIUS] + [_RADIUS - 3] * (state >= states)
        ]
        parts += [
            _text(centre + 4j, model.nodes[state], "currentColor"),
            _label(centre + (fall + _LINE + 8) * 1j, rewards[state]),
        ]
    width = max([gap * S, *(7 * len(note) + 16 for note in model.notes)])
    return "".join(parts), width, rise + fall + _LINE * (A * bool(rewards[0]) + 1) + 14


def _arrow(
    start: complex, end: complex, lane: float, gap: float, rows: list[tuple[int, str]]
) -> str:
    """Draw a labelled arrow between two complex points: forward above the states, back below."""
    hops = round((end - start).real / gap)
    if hops == 0:
        tail, head = start + _RADIUS * (-0.5 - 0.87j), end + _RADIUS * (0.5 - 0.87j)
        first, second = tail - 16 - 32j, head + 16 - 32j
        anchor = start - (_RADIUS + 26 + _LINE * (len(rows) - 1)) * 1j
    else:
        side = 1 if hops > 0 else -1
        leaning = (0.94 - 0.34j) if abs(hops) == 1 else (0.77 - 0.64j)
        tail, head = start + side * _RADIUS * leaning, end - side * _RADIUS * leaning.conjugate()
        height = 10 if abs(hops) == 1 else lane * (hops if hops > 0 else -hops - 1) + 16
        pull = (head - tail) / 4
        first, second = (p - side * height * 4j / 3 for p in (tail + pull, head - pull))
        apex = (tail + head) / 2 - side * height * 1j
        anchor = apex + (-5 - _LINE * (len(rows) - 1) if hops > 0 else _LINE) * 1j
    heading = (head - second) / abs(head - second)
    tip = [head, head - heading * (9 + 3.5j), head - heading * (9 - 3.5j)]
    return (
        f'<path d="M{_points(tail)} C{_points(first, second, head)}" fill="none" '
        f'stroke="currentColor"/><polygon points="{_points(*tip)}"/>{_label(anchor, rows)}'
    )


def _points(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _label(first: complex, rows: list[tuple[int, str]]) -> str:
    return "".join(
        _text(first + _LINE * line * 1j, text, _COLOURS[colour])
        for line, (colour, text) in enumerate(rows)
    )


def _text(at: complex, text: str, colour: str) -> str:
    place = f'x="{at.real:.0f}" y="{at.imag:.0f}" text-anchor="middle"'
    return f'<text {place} fill="{colour}">{escape(text)}</text>'
