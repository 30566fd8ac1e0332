"""Choosing the instance on which a statistic, such as a ratio or a quantile, is greatest."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Space

_SHAPES = 6


def best_cases(
    space: Space,
    score: Callable[[Case, int], Array],
    rng: np.random.Generator,
    *,
    budget: int,
    width: int = 4,
    fixed: Mapping[str, Any] | None = None,
    starts: Sequence[Case] = (),
) -> list[Case]:
    """The ends of climbs at several shapes, best first. `score` takes a batch and its length.

    A score of minus infinity rules a case out. `fixed` pins sizes and scalar inputs. The best
    of the cases in `starts` begins one more climb.
    """
    pinned = dict(fixed or {})

    def scored(batch: Case, count: int) -> tuple[float, Case]:
        batch |= {name: np.full(count, x) for name, x in pinned.items() if name in space.tables}
        scores = np.nan_to_num(score(batch, count), nan=-np.inf, neginf=-np.inf, posinf=np.inf)
        return scores.max(), space.select(batch, scores.argmax())

    def ascend(best: tuple[float, Case], evaluations: float) -> tuple[float, Case]:
        for _ in range(round(evaluations / width) if space.tables else 0):
            parents = space.map(lambda x: np.repeat(x[None], width, axis=0), best[1])
            best = max(scored(space.mutate(rng, parents), width), best, key=lambda pair: pair[0])
        return best

    shapes = [space.largest(), space.smallest()]
    shapes += [space.sample_sizes(rng) for _ in range(_SHAPES - len(shapes))]
    share, climbs = budget / (3 * _SHAPES), []
    for sizes in shapes:
        count = max(width, round(share)) if space.tables else 1
        sizes |= {name: x for name, x in pinned.items() if name in space.sizes}
        climbs.append(ascend(scored(space.sample(rng, sizes, count), count), share))
    if starts:
        known = (scored(space.map(lambda x: x[None], case), 1) for case in starts)
        climbs.append(ascend(max(known, key=lambda pair: pair[0]), share))
    climbs.sort(key=lambda pair: -pair[0])
    climbs[0] = ascend(climbs[0], budget / 3)
    return [case for value, case in climbs if value > -np.inf]
