"""Erasing a photo, a student's face data or a whole student, down to the database's bytes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update

from rollcall.access.context import Context, Desk
from rollcall.db.attendance import Crop, Sighting
from rollcall.db.recognition import GalleryChange, Photo, State
from rollcall.db.school import Consent, Purpose
from rollcall.errors import Unavailable
from rollcall.recognition import gallery
from rollcall.recognition.recognizer import Recognizer
from rollcall.recognition.registry import models_trained_on
from rollcall.school import training_runs
from rollcall.school.enrollment import find_photo
from rollcall.school.students import find_student


@dataclass(frozen=True)
class Erasure:
    trained_models: list[str]
    """Models that learned from this student's photos. Train them again to remove that too."""


def erase_student(desk: Desk, recognizer: Recognizer, student_id: str) -> Erasure:
    def erase(ctx: Context, student_pk: int) -> None:
        ctx.db.delete(find_student(ctx, student_id))
        ctx.audit("student.erase", student_pk)

    return _erase(desk, recognizer, student_id, erase)


def erase_face(desk: Desk, recognizer: Recognizer, student_id: str) -> Erasure:
    """It withdraws every consent, and keeps the student and their registers."""
    return _erase(desk, recognizer, student_id, lambda ctx, pk: forget_faces(ctx, [pk]))


def erase_photo(desk: Desk, recognizer: Recognizer, student_id: str, photo_pk: int) -> Erasure:
    def erase(ctx: Context, student_pk: int) -> None:
        ctx.db.delete(find_photo(ctx, student_pk, photo_pk))
        ctx.audit("photo.erase", student_pk)

    return _erase(desk, recognizer, student_id, erase)


def withdraw(desk: Desk, recognizer: Recognizer, student_id: str, purpose: Purpose) -> Erasure:
    if purpose is Purpose.RECOGNITION:
        return erase_face(desk, recognizer, student_id)
    with desk.writing() as ctx:
        student_pk = find_student(ctx, student_id).id
        _withdraw(ctx, [student_pk], purpose)
        training_runs.discard_revoked(ctx)
        return Erasure(models_trained_on(ctx.db, student_pk))


def forget_faces(ctx: Context, student_pks: Sequence[int]) -> None:
    """The caller holds the gallery's lock, and announces the erasure."""
    theirs = Sighting.student_pk.in_(student_pks)
    ctx.db.execute(delete(Crop).where(Crop.sighting_pk.in_(select(Sighting.id).where(theirs))))
    ctx.db.execute(delete(Sighting).where(theirs, Sighting.doubt.is_not(None)))
    ctx.db.execute(delete(Photo).where(Photo.student_pk.in_(student_pks)))
    for purpose in Purpose:
        _withdraw(ctx, student_pks, purpose)
    for pk in student_pks:
        ctx.audit("face.erase", pk)


def finish(desk: Desk, recognizer: Recognizer) -> None:
    """Drop erased faces from this process's memory, from training runs and the database's files."""
    with desk.reading() as ctx:
        recognizer.current(ctx.db)
        training_runs.discard_revoked(ctx)
        unscrubbed = GalleryChange.revision > select(State.scrubbed_revision).scalar_subquery()
        latest = ctx.db.scalar(
            select(func.max(GalleryChange.revision)).where(GalleryChange.erased, unscrubbed)
        )
    if latest and desk.database.scrub():
        with desk.writing() as ctx:
            behind = State.scrubbed_revision < latest
            ctx.db.execute(update(State).where(behind).values(scrubbed_revision=latest))


def _erase(
    desk: Desk, recognizer: Recognizer, student_id: str, erase: Callable[[Context, int], None]
) -> Erasure:
    with desk.writing() as ctx:
        gallery.lock_state(ctx.db)
        student_pk = find_student(ctx, student_id).id
        erasure = Erasure(models_trained_on(ctx.db, student_pk))
        erase(ctx, student_pk)
        gallery.announce(ctx.db, [student_pk], erased=True)
    with suppress(Unavailable):  # The erasure is stored, and housekeeping will finish it.
        finish(desk, recognizer)
    return erasure


def _withdraw(ctx: Context, student_pks: Sequence[int], purpose: Purpose) -> None:
    standing = select(Consent).filter_by(purpose=purpose, withdrawn_at=None)
    for consent in ctx.db.scalars(standing.where(Consent.student_pk.in_(student_pks))):
        consent.withdrawn_at = ctx.now
        ctx.audit("consent.withdraw", consent.student_pk, purpose=purpose)
