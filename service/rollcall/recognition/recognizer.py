"""One process's copy of the active model and the gallery, brought up to date for each request."""

import threading
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from rollcall.db.recognition import Model, State
from rollcall.matching.cohort import Cohort
from rollcall.matching.decision import Judge
from rollcall.matching.faces import Enrolled
from rollcall.matching.matchers import FaissMatcher, Matcher
from rollcall.matching.thresholds import Thresholds
from rollcall.recognition import gallery, registry
from rollcall.recognition.streams import Streams
from rollcall.settings import Settings
from rollcall.vision.pipeline import Vision

_STATE = select(State.model_pk, State.revision)


@dataclass(frozen=True)
class Snapshot:
    """Everything here belongs to one model, so vectors of two models never meet."""

    model_pk: int
    revision: int
    vision: Vision
    thresholds: Thresholds
    cohort: Cohort
    matcher: Matcher
    streams: Streams

    @property
    def enrolled(self) -> Enrolled:
        return self.cohort.enrolled

    def judge(self, student_pks: list[int] | None = None) -> Judge:
        """For a roster, or for the whole school."""
        candidates = self.enrolled
        if student_pks is not None:
            candidates = candidates.only(np.array(student_pks, np.intp))
        return Judge(candidates, self.cohort, self.matcher, self.thresholds)


class Recognizer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None

    def current(self, db: Session) -> Snapshot:
        """At least as new as the transaction. Call it before changing face data, never after."""
        model_pk, revision = db.connection().execute(_STATE).one()
        assert model_pk is not None, "`ensure_model` runs first"
        with self._lock:
            known = self._snapshot
            if known is None or (known.revision < revision and known.model_pk != model_pk):
                known = self._load(db, model_pk, revision)
            elif known.revision < revision:
                known = self._catch_up(db, known, revision)
            self._snapshot = known
            return known

    def _load(self, db: Session, model_pk: int, revision: int) -> Snapshot:
        vision = registry.load_vision(db, self._settings, model_pk)
        enrolled = gallery.read_enrolled(db, model_pk)
        return self._snapshot_of(db, model_pk, revision, vision, enrolled, Streams())

    def _catch_up(self, db: Session, known: Snapshot, revision: int) -> Snapshot:
        fresh = gallery.read_enrolled(db, known.model_pk, known.revision)
        changes = gallery.changes_since(db, known.revision)
        # A student changed between those two reads may drop out now; the next request has them.
        enrolled = known.enrolled.replacing(np.array([pk for pk, _ in changes], np.intp), fresh)
        # Any track, named or not, may hold looks at an erased student.
        streams = Streams() if any(erased for _, erased in changes) else known.streams
        return self._snapshot_of(db, known.model_pk, revision, known.vision, enrolled, streams)

    def _snapshot_of(
        self,
        db: Session,
        model_pk: int,
        revision: int,
        vision: Vision,
        enrolled: Enrolled,
        streams: Streams,
    ) -> Snapshot:
        usual = Thresholds(**db.get_one(Model, model_pk).thresholds)
        cohort = Cohort(enrolled, usual.default_crowding)
        thresholds = usual.for_school(cohort.school_likeness())
        matcher = matcher_for(self._settings.matcher, enrolled)
        return Snapshot(model_pk, revision, vision, thresholds, cohort, matcher, streams)


def matcher_for(kind: str, enrolled: Enrolled) -> Matcher:
    if kind == "svm":
        from rollcall.matching.svm import SvmMatcher  # scikit-learn is slow to import.

        return SvmMatcher(enrolled)
    return FaissMatcher()
