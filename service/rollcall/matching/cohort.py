"""Cohort normalization: a score counts for less between faces that resemble many others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rollcall.arrays import Floats, Indices
from rollcall.matching.faces import Enrolled

_SIZE = 1000  # The earliest students, so that new enrollments leave scores as they were.
_TOP_SHARE = 10  # Crowding is the mean of the highest tenth of scores,
_NEAREST = 10  # or of this many, which tell better who has look-alikes.
_SAMPLE = 200  # students, for what is measured of the school as a whole
_HALF_TRUSTED = 20  # With this many others, the measure and the default weigh the same.
_LIKENESS_FROM = 30  # Among fewer students, one pair of twins would speak for the school.
NOBODY = -1


@dataclass(frozen=True)
class Cohort:
    enrolled: Enrolled
    default_crowding: float

    def crowding(self, vectors: Floats, left_out: Indices) -> Floats:
        """How much each of (n,) vectors resembles the cohort, without each of (n, k) students."""
        students, templates = self.enrolled.students[:_SIZE], self.enrolled.templates[:_SIZE]
        others = len(students) - 1
        if others < 1:
            return np.full(left_out.shape, self.default_crowding, np.float32)
        count = min(_tenth(others), _NEAREST)
        scores = vectors @ templates.T
        top = np.partition(scores, -count - 1, axis=1)[:, -count - 1 :]
        at = np.searchsorted(students, left_out).clip(max=others)
        own = np.where(students[at] == left_out, np.take_along_axis(scores, at, axis=1), -1)
        measured = (top.sum(axis=1, keepdims=True) - np.maximum(own, top[:, :1])) / count
        measured -= self._lift
        trust = others**2 / (others**2 + _HALF_TRUSTED**2)
        # A small cohort may make the decision stricter, never laxer.
        blended = trust * measured + (1 - trust) * self.default_crowding
        return np.asarray(np.maximum(measured, blended), np.float32)

    def scores(self, probes: Floats, candidates: Enrolled, rows: Indices) -> Floats:
        """(n, k) normalized scores of n probes against their k rows of `candidates`."""
        distinct, places = np.unique(rows, return_inverse=True)
        templates, students = candidates.templates[distinct], candidates.students[distinct]
        places = places.reshape(rows.shape)
        cosines = np.einsum("nd,nkd->nk", probes, templates[places])
        theirs = self.crowding(templates, students[:, None])[places, 0]
        return np.asarray(cosines - (theirs + self.crowding(probes, students[places])) / 2)

    def likeness(self, first: Floats, second: Floats) -> Floats:
        """(len(first), len(second)) normalized scores between faces that may be anybody's."""
        both = np.concatenate([first, second])
        nearest = np.full((len(both), 1), NOBODY)
        if len(self.enrolled):  # The closest student may be the face's owner.
            nearest = self.enrolled.students[
                (both @ self.enrolled.templates[:_SIZE].T).argmax(axis=1, keepdims=True)
            ]
        crowding = self.crowding(both, nearest)
        return np.asarray(
            first @ second.T - (crowding[: len(first)] + crowding[len(first) :].T) / 2
        )

    def impostor_scores(self, probes: Floats, owners: Indices, candidates: Enrolled) -> Floats:
        """Normalized scores of each probe against every candidate but its owner, in one row."""
        theirs = self.crowding(candidates.templates, candidates.students[:, None])[:, 0]
        ours = self.crowding(probes, owners[:, None])
        scores = probes @ candidates.templates.T - (ours + theirs) / 2
        return np.asarray(scores[owners[:, None] != candidates.students], np.float32)

    def school_likeness(self) -> float:
        """The score that 1 pair of different students in 100 reaches, on an even sample."""
        if len(self.enrolled) < _LIKENESS_FROM:
            return -1
        sample = self.enrolled.only(self.enrolled.students[:: -(-len(self.enrolled) // _SAMPLE)])
        scores = self.impostor_scores(sample.templates, sample.students, sample)
        return float(np.quantile(scores, 0.99))

    @cached_property
    def _lift(self) -> float:
        """By how much the nearest few outscore the highest tenth, on average.

        Taking it off keeps scores on one scale, and so thresholds right, at any size of school.
        """
        templates = self.enrolled.templates[:_SIZE]
        if (tenth := _tenth(len(templates) - 1)) <= _NEAREST:
            return 0
        # Each student's highest score is against their own template.
        top = np.sort(templates[:_SAMPLE] @ templates.T, axis=1)[:, -tenth - 1 : -1]
        return float(top[:, -_NEAREST:].mean() - top.mean())


def _tenth(count: int) -> int:
    return max(1, round(count / _TOP_SHARE))
