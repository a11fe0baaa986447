"""Taking portraits into the gallery, once they are shown to be of the right person."""

import hashlib
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from rollcall.access.context import Context
from rollcall.arrays import Floats
from rollcall.db.recognition import Photo, Vector
from rollcall.db.school import Student
from rollcall.errors import Conflict, Invalid, RollcallError, TooLarge, Unavailable
from rollcall.matching.faces import Enrolled
from rollcall.matching.matchers import FaissMatcher
from rollcall.recognition import gallery
from rollcall.recognition.recognizer import Recognizer, Snapshot
from rollcall.vision.pipeline import Vision
from rollcall.vision.portraits import Portrait, read_portrait

MAX_PHOTOS = 20  # for one student
# Refusing a photo takes this many times the certainty that naming a face does, by school size:
# every pair of students is a chance. Raising it lets more faces be enrolled under two IDs.
_SURER = ((20, 120), (10, 60))
_SMALL_SCHOOL = 20


@dataclass(frozen=True)
class Candidate:
    """One file, and either its portrait or why it has none."""

    file: str
    digest: str
    portrait: Portrait | RollcallError


@dataclass(frozen=True)
class PhotoVerdict:
    file: str
    accepted: bool
    reason: str | None = None
    message: str | None = None

    @classmethod
    def of(cls, file: str, error: RollcallError | None) -> "PhotoVerdict":
        return cls(file, False, error.code, error.detail) if error else cls(file, True)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def examine(vision: Vision, file: str, data: bytes) -> Candidate:
    try:
        return Candidate(file, digest_of(data), read_portrait(vision, data))
    except (Invalid, TooLarge) as error:
        return Candidate(file, "", error.with_traceback(None))


class Intake:
    """One transaction's new photos. Each is checked against the gallery and those before it."""

    def __init__(self, ctx: Context, recognizer: Recognizer, model_pk: int) -> None:
        gallery.lock_state(ctx.db)
        self._ctx = ctx
        self._snapshot: Snapshot = recognizer.current(ctx.db)
        if self._snapshot.model_pk != model_pk:
            raise Unavailable("model_changed", "The school has just changed models. Send it again.")
        self._cohort = self._snapshot.cohort
        self.pending: Enrolled = self._snapshot.enrolled.only(np.zeros(0, np.intp))
        """Accepted, and not yet in the gallery."""
        self._added: list[tuple[Photo, Floats]] = []

    def take(
        self, student_pk: int, digest: str, portrait: Portrait, override: bool = False
    ) -> bool:
        """False if the student already has this very file."""
        digests = {photo.digest for photo, _ in self._added if photo.student_pk == student_pk}
        digests.update(self._ctx.db.scalars(select(Photo.digest).filter_by(student_pk=student_pk)))
        if digest in digests:
            return False
        if len(digests) >= MAX_PHOTOS:
            detail = f"A student may have {MAX_PHOTOS} photos. Delete an old one first."
            raise Invalid("too_many_photos", detail)
        if not override:
            self._check(student_pk, portrait.vector[None])
        owners = np.append(self.pending.owners, student_pk)
        self.pending = Enrolled.of(owners, np.vstack([self.pending.vectors, portrait.vector]))
        photo = Photo(
            student_pk=student_pk,
            digest=digest,
            created_at=self._ctx.now,
            geometry=portrait.geometry,
            cutout=portrait.cutout,
        )
        self._added.append((photo, portrait.vector))
        return True

    def store(self, override: bool = False) -> None:
        db, model_pk = self._ctx.db, self._snapshot.model_pk
        db.add_all(photo for photo, _ in self._added)
        db.flush()
        for photo, vector in self._added:
            db.add(Vector(photo_pk=photo.id, model_pk=model_pk, vector=gallery.to_bytes(vector)))
            self._ctx.audit("face.enroll", photo.student_pk, override=override)
        if self._added:
            gallery.announce(db, {photo.student_pk for photo, _ in self._added})

    def _check(self, student_pk: int, probe: Floats) -> None:
        scores: dict[int, float] = {}
        for known in filter(len, (self._snapshot.enrolled, self.pending)):
            rows = FaissMatcher().shortlist(probe, known).rows
            rows = np.append(rows, np.flatnonzero(known.students == student_pk))
            found = self._cohort.scores(probe, known, rows[None])[0]
            for pk, score in zip(known.students[rows].tolist(), found.tolist(), strict=True):
                scores[pk] = max(score, scores.get(pk, score))
        if not scores:
            return
        thresholds = self._snapshot.thresholds
        size = max(len(self._snapshot.enrolled) + len(self.pending), _SMALL_SCHOOL)
        best = max(scores, key=scores.__getitem__)
        if best != student_pk and scores[best] >= thresholds.among(
            size * float(np.interp(size, *_SURER))
        ):
            other = self._ctx.db.get_one(Student, best).student_id
            raise Conflict(
                "face_of_another",
                f"This face is already enrolled as {other}. If these are two people, such as "
                "twins, enroll with override=true.",
                other_student_id=other,
            )
        if scores.get(student_pk, 1) < thresholds.foreign:
            raise Conflict(
                "not_this_student",
                "This face does not match the student's other photos. If it is the same person, "
                "enroll with override=true.",
            )
