"""Are two photos of one person? True accepts at a fixed rate of false ones."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rollcall.arrays import Floats, Indices
from rollcall.errors import Invalid
from rollcall.training.estimates import Estimate, rate

FALSE_ACCEPTS = 1e-3
"""The rate at which models are compared."""
_MAX_IMPOSTORS = 6_000_000  # Beyond this, each probe meets an even sample of the gallery.
_RESAMPLES = 400
_TRACE = 1e-12  # A weight that leaves a rate defined where a draw holds nobody with two photos.

Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Trials:
    """The cosine of every probe photo to every other gallery photo."""

    genuine: Floats
    owners: Indices
    """Whose each genuine pair is."""
    impostor: Floats
    """Descending."""
    sides: NDArray[np.int32]
    """(2, impostor pairs) the two people of each."""
    counts: Indices
    """(2, people) each person's photos on the two sides of the impostor pairs."""

    @classmethod
    def of(cls, gallery: Floats, probes: Floats, people: Indices, days: Indices | None) -> Self:
        """Row by row, `gallery` and `probes` are views of the same photos.

        Given days, a genuine probe is from a later day than its gallery photo.
        """
        people = np.unique(people, return_inverse=True)[1]
        genuine = []
        for rows in np.split(np.argsort(people, kind="stable"), np.bincount(people).cumsum()[:-1]):
            usable = ~np.eye(len(rows), dtype=bool)
            if days is not None:
                usable = (days[rows, None] > 0) & (days[rows] > days[rows, None])
            genuine.append((gallery[rows] @ probes[rows].T)[usable])
        owners = np.repeat(np.arange(len(genuine)), [len(each) for each in genuine])
        if not len(owners) or not people.any():
            later = "" if days is None else " from different known days"
            detail = f"This needs at least two people, one of them with two photos{later}."
            raise Invalid("too_little_data", detail)
        columns = np.arange(0, len(people), math.ceil(len(people) ** 2 / _MAX_IMPOSTORS))
        different = people[:, None] != people[columns]
        scores = (probes @ gallery[columns].T)[different]
        order = np.argsort(-scores)
        rows, others = np.nonzero(different)
        sides = np.array([people[rows[order]], people[columns][others[order]]], np.int32)
        counts = [
            np.bincount(each, minlength=people.max() + 1) for each in (people, people[columns])
        ]
        return cls(np.concatenate(genuine), owners, scores[order], sides, np.array(counts))

    def threshold(self, false_accepts: float, weights: Weights | None = None) -> float:
        """The score that at most this share of impostor pairs exceed."""
        if weights is None:
            return float(self.impostor[int(false_accepts * len(self.impostor))])
        first, second = self.counts * weights
        allowed = false_accepts * (first.sum() * second.sum() - first @ second)
        head = self.sides[:, : int(4 * false_accepts * len(self.impostor)) + 200]
        passed = np.cumsum(weights[head[0]] * weights[head[1]])
        return float(self.impostor[min(np.searchsorted(passed, allowed, "right"), len(passed) - 1)])

    def accepted(self, false_accepts: float, weights: Weights | None = None) -> float:
        hits = self.genuine > self.threshold(false_accepts, weights)
        return float(np.average(hits, weights=None if weights is None else weights[self.owners]))

    def resampled(self, false_accepts: float) -> Weights:
        """The rate under a Poisson bootstrap of people, with the threshold found anew each time.

        Trials of the same people get the same draws, so that differences are paired. A person is
        often left out, so a change in a few people alone proves nothing.
        """
        draws = np.random.default_rng(0).poisson(size=(_RESAMPLES, self.counts.shape[1]))
        rates = [self.accepted(false_accepts, weights + _TRACE) for weights in draws]
        return np.array(rates).round(6)

    def estimate(self, false_accepts: float = FALSE_ACCEPTS) -> Estimate:
        found = Estimate.resampled(self.accepted(false_accepts), self.resampled(false_accepts))
        if found.low < found.high:
            return found
        # Where no pair fails, or all do, every resample agrees however few the people are.
        return rate(self.genuine > self.threshold(false_accepts), self.owners) or found

    def gain_over(self, before: Self) -> Estimate:
        return Estimate.resampled(
            self.accepted(FALSE_ACCEPTS) - before.accepted(FALSE_ACCEPTS),
            self.resampled(FALSE_ACCEPTS) - before.resampled(FALSE_ACCEPTS),
        )

    def roc(self) -> list[tuple[float, float]]:
        """False and true accept rates, down to where about ten impostor pairs pass."""
        rates = np.geomspace(min(10 / len(self.impostor), 0.1), 0.5, 40).tolist()
        return [(each, self.accepted(each)) for each in rates]
