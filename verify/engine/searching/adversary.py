"""Choosing the instance on which a statistic, such as a ratio or a quantile, is greatest."""

from collections.abc import Mapping, Sequence

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Space
from verify.engine.searching.climbing import Climber, Objective

_SHAPES = 6


def best_cases(
    space: Space,
    score: Objective,
    rng: np.random.Generator,
    *,
    budget: int,
    width: int = 4,
    fixed: Mapping[str, float] | None = None,
    starts: Sequence[Case] = (),
) -> list[Case]:
    """Return the ends of climbs at several shapes, best first.

    `fixed` pins sizes and scalar inputs. The best of the cases in `starts` begins one more climb.
    """
    pinned = dict(fixed or {})

    def objective(batch: Case, count: int) -> Array:
        batch |= {name: np.full(count, x) for name, x in pinned.items() if name in space.tables}
        return score(batch, count)

    climber, share = Climber(space, objective, rng, width), budget / (3 * _SHAPES)
    shapes = [space.largest(), space.smallest()]
    shapes += [space.sample_sizes(rng) for _ in range(_SHAPES - len(shapes))]
    sizes = {name: int(x) for name, x in pinned.items() if name in space.sizes}
    count = max(width, round(share)) if space.tables else 1
    climbs = [climber.start(shape | sizes, count) for shape in shapes]
    if starts:
        climbs.append(max(map(climber.start_at, starts), key=lambda climb: climb.best))
    for climb in climbs:
        climber.ascend(climb, round(share / width))
    climbs.sort(key=lambda climb: -climb.best)
    climber.ascend(climbs[0], round(budget / 3 / width))
    return [climber.leader(climb) for climb in climbs if climb.best > -np.inf]
