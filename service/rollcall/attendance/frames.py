"""The way of a frame, from its bytes to the register."""

import hashlib
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import bindparam, select

from rollcall.access.context import Context, Desk
from rollcall.attendance import addressing, evidence, sessions
from rollcall.attendance.addressing import Address
from rollcall.db.access import Role
from rollcall.db.attendance import Frame, Lesson
from rollcall.db.database import put
from rollcall.db.recognition import State
from rollcall.db.school import Membership, Student
from rollcall.errors import Forbidden, Invalid, TooLarge
from rollcall.matching.decision import Doubt, Judge
from rollcall.recognition.liveness_source import LivenessSource
from rollcall.recognition.recognizer import Recognizer, Snapshot
from rollcall.recognition.stream import Stream
from rollcall.recognition.tracks import Face
from rollcall.school import cameras
from rollcall.school.rosters import covers
from rollcall.school.students import photo_counts
from rollcall.stopwatch import Stopwatch
from rollcall.vision.images import decode, stored_size
from rollcall.vision.picture import Picture

_ROSTER = select(Membership.student_pk).where(
    Membership.course_pk == bindparam("course"), covers(bindparam("day"))
)
_POSTED = select(Frame.captured_at).where(
    Frame.session_pk == bindparam("session"),
    Frame.digest == bindparam("digest"),
    Frame.candidates == bindparam("candidates"),
)
_NAMES = select(Student.id, Student.student_id, Student.name).where(
    Student.id.in_(bindparam("students", expanding=True))
)
_REVISION = select(State.revision).with_for_update(read=True)


@dataclass(frozen=True)
class NamedFace:
    box: list[int]
    student_id: str | None
    name: str | None
    score: float | None
    reason: str | None


@dataclass(frozen=True)
class Recognition:
    session_id: int | None
    faces: list[NamedFace]
    width: int | None = None
    height: int | None = None
    reason: str | None = None
    """`no_session` between lessons, when the frame is not looked at."""
    next_session_at: datetime | None = None


@dataclass(frozen=True)
class _Job:
    at: datetime
    lesson: Lesson | None
    snapshot: Snapshot
    judge: Judge
    zones: list[list[float]]
    suspected: dict[int, Doubt]
    posting: dict[str, object] | None = None
    """What tells this frame from others. None if it is not to be recorded."""
    earlier_frames: int = 0


def recognize(
    desk: Desk,
    recognizer: Recognizer,
    liveness: LivenessSource,
    data: bytes,
    address: Address,
    watch: Stopwatch,
) -> Recognition:
    watch.lap("wait")
    if isinstance(job := _plan(desk, recognizer, data, address), Recognition):
        return job
    watch.lap("plan")
    picture = Picture(decode(data))
    watch.lap("decode")
    ignored = cameras.zones_in_pixels(job.zones, picture)
    recorded = job.lesson if job.posting else None
    streams, actor_pk = job.snapshot.streams, desk.caller.pk or 0
    with streams.hold(recorded.id, actor_pk) if recorded else nullcontext(Stream()) as stream:
        faces = stream.observe(
            job.snapshot.vision, job.judge, picture, job.at, job.earlier_frames, ignored, watch
        )
        if desk.caller.role is Role.CAMERA:  # A person vouches for a photo that they post.
            frozen = stream.is_frozen(faces)
            faces = stream.vetting.check(
                picture, faces, job.at, frozen, liveness.get, job.suspected
            )
        watch.lap("identify")
        with desk.writing() if recorded else desk.reading() as ctx:
            if recorded and job.posting:
                faces = _still_enrolled(ctx, job.snapshot, faces)
                seen = evidence.Observation(picture, job.at, job.snapshot.model_pk, faces)
                _record(ctx, recorded.id, job.posting, address, seen)
            reply = _reply(ctx, job, picture, faces)
    watch.lap("store")
    return reply


def _plan(desk: Desk, recognizer: Recognizer, data: bytes, address: Address) -> _Job | Recognition:
    with desk.reading() as ctx:
        at = addressing.capture_time(ctx, address)
        if address.session_id:
            lesson = addressing.named_lesson(ctx, address, address.session_id, at)
            return _job(ctx, recognizer, data, address, at, lesson)
        if not address.record and ctx.caller.role is Role.ADMIN:
            return _job(ctx, recognizer, data, address, at, None)
        is_open = address.record and addressing.goes_to_open_session(ctx)
        if found := (addressing.open_lesson if is_open else addressing.lesson_on)(ctx, at):
            return _job(ctx, recognizer, data, address, at, found)
        if not address.record:
            raise Forbidden("whole_school", "Only an administrator may search the whole school.")
    with desk.writing() as ctx:
        if is_open:
            return _job(ctx, recognizer, data, address, at, addressing.start_open_lesson(ctx, at))
        cameras.heard_from(ctx, **_size_of(data))
        return Recognition(
            None, [], reason="no_session", next_session_at=addressing.next_start(ctx, at)
        )


def _size_of(data: bytes) -> dict[str, int]:
    """So that a camera on its substream shows before its first lesson."""
    try:
        return dict(zip(("width", "height"), stored_size(data), strict=True))
    except (Invalid, TooLarge):
        return {}


def _job(
    ctx: Context,
    recognizer: Recognizer,
    data: bytes,
    address: Address,
    at: datetime,
    lesson: Lesson | None,
) -> _Job:
    snapshot, roster = recognizer.current(ctx.db), None
    if lesson and lesson.course_pk:
        on_the_day = {"course": lesson.course_pk, "day": lesson.day}
        roster = list(ctx.db.connection().scalars(_ROSTER, on_the_day))
    is_camera = ctx.caller.role is Role.CAMERA
    zones = cameras.zones_of_caller(ctx) if is_camera else []
    suspected = evidence.suspected_by_caller(ctx, lesson) if is_camera and lesson else {}
    job = _Job(at, lesson, snapshot, snapshot.judge(roster), zones, suspected)
    if not (lesson and address.record):
        return job
    # The same photo is worth another look once a student whom it may show has been enrolled.
    faces = hashlib.sha256(job.judge.candidates.owners.tobytes()).hexdigest()[:16]
    posting: dict[str, object] = {
        "session": lesson.id,
        "digest": hashlib.sha256(data).hexdigest()[:32],
        "candidates": f"{snapshot.model_pk}:{faces}",
    }
    if _was_posted(ctx, posting, address):
        return job
    feed = evidence.feed_of_caller(ctx, lesson)
    return replace(job, posting=posting, earlier_frames=feed.frames if feed else 0)


def _was_posted(ctx: Context, posting: dict[str, object], address: Address) -> bool:
    times = ctx.db.connection().scalars(_POSTED, posting).all()
    return address.captured_at in times if address.captured_at else bool(times)


def _record(
    ctx: Context,
    session_pk: int,
    posting: dict[str, object],
    address: Address,
    seen: evidence.Observation,
) -> None:
    lesson = sessions.load_lesson(ctx, session_pk, lock=True)
    sessions.require_held(lesson)
    sessions.require_unsigned(lesson)
    if not _was_posted(ctx, posting, address):
        key = {"session_pk": session_pk, "digest": posting["digest"], "captured_at": seen.at}
        put(ctx.db, Frame, tuple(key), [{**key, "candidates": posting["candidates"]}])
        evidence.store(ctx, lesson, seen)


def _still_enrolled(ctx: Context, snapshot: Snapshot, faces: list[Face]) -> list[Face]:
    """Unname whoever was erased meanwhile, and hold erasures off until this frame is stored."""
    if ctx.db.connection().scalar(_REVISION) == snapshot.revision:
        return faces
    remaining = photo_counts(ctx, [face.meant for face in faces if face.meant])
    return [
        replace(face, student=None, reason=Doubt.UNKNOWN, evidence=None)
        if face.meant and face.meant not in remaining
        else face
        for face in faces
    ]


def _reply(ctx: Context, job: _Job, picture: Picture, faces: list[Face]) -> Recognition:
    named = {"students": [face.student for face in faces if face.student]}
    names = {pk: (id_, name) for pk, id_, name in ctx.db.connection().execute(_NAMES, named)}
    limits = (picture.width, picture.height) * 2
    replies = []
    for face in faces:
        student_id, name = names.get(face.student or 0, (None, None))
        box = [
            min(max(round(at), 0), most) for at, most in zip(face.box.tolist(), limits, strict=True)
        ]
        score = None if face.score is None else round(face.score, 3)
        reason = None if student_id else str(face.reason or Doubt.UNKNOWN)
        replies.append(NamedFace(box, student_id, name, score, reason))
    return Recognition(
        job.lesson.id if job.lesson else None, replies, picture.width, picture.height
    )
