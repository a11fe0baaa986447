import pytest
from PIL import Image
from sqlalchemy import select

from rollcall.db.migrate import METADATA
from tests.school import encoded, ok, refused

pytestmark = pytest.mark.both_engines


def dump(desk):
    with desk.reading() as ctx:
        return {name: ctx.db.execute(select(at)).all() for name, at in METADATA.tables.items()}


def test_a_frame_posted_twice_or_unrecorded_changes_nothing(school, faces, desk):
    session, frame = school.lesson(0, 1), faces.room(0)
    ok(school.post(frame, session_id=session, minute=1))
    before = dump(desk)
    assert school.names(frame, session_id=session, minute=1) == ["S0"]
    assert school.names(frame, session_id=session) == ["S0"]
    assert school.names(faces.room(1), session_id=session, record=False) == ["S1"]
    assert dump(desk) == before


def test_nothing_is_kept_of_a_face_that_is_not_on_the_roster(school, faces, desk):
    session = school.lesson(0)
    school.enroll(1)
    assert school.names(faces.room(1, 2), session_id=session) == [None, None]
    assert [dump(desk)[table] for table in ("sightings", "crops", "records")] == [[]] * 3


def test_a_record_says_how_it_came_about(school, client, faces):
    session, key = school.lesson(0, 1), school.key("teacher", "Phone", teacher_id="T")
    ok(client.patch("/courses/C", json={"teacher_ids": ["T"]}))
    for minute, look in ((1, 1), (1.5, 2)):
        ok(school.post(faces.room(0, look=look), key, minute=minute))
    seen, unseen = school.register(session)["records"]
    assert (seen["source"], seen["camera"], seen["model"], seen["looks"]) == (
        "camera",
        "Phone",
        "casia-webface",
        2,
    )
    assert (seen["first_seen"][:19], seen["last_seen"][:19]) == (
        school.at(1)[:19],
        school.at(1.5)[:19],
    )
    assert (unseen["status"], unseen["source"], unseen["first_seen"]) == ("not_seen", None, None)
    assert ok(client.get(f"/sessions/{session}/attendance/S0/crop")).content[:2] == b"\xff\xd8"


@pytest.mark.parametrize(
    ("frames", "wanted"),
    [
        pytest.param([(1, "without"), (20, "with")], "late", id="watched"),
        pytest.param([(20, "with"), (1, "without")], "late", id="out of order"),
        pytest.param([(1, "empty"), (20, "with")], "late", id="empty room"),
        pytest.param([(1, "without"), (20, "with"), (14, "with")], "present", id="backlog"),
        pytest.param([(20, "with")], "present", id="one photo"),
        pytest.param([(16, "without"), (20, "with")], "present", id="started late"),
        pytest.param([(-5, "without"), (20, "with")], "present", id="only before the lesson"),
        pytest.param([(1, "covered lens"), (20, "with")], "present", id="covered lens"),
    ],
)
def test_late_needs_evidence(school, faces, frames, wanted):
    session = school.lesson(0, 1)
    pictures = {
        "with": faces.room(0, 1),
        "without": faces.room(0),
        "empty": faces.room(),
        "covered lens": encoded(Image.new("RGB", (1280, 720))),
    }
    for minute, picture in frames:
        ok(school.post(pictures[picture], session_id=session, minute=minute))
    assert school.statuses(session)["S1"] == wanted


def test_a_second_camera_that_starts_late_makes_nobody_late(school, faces):
    session = school.lesson(0, 1)
    ok(school.post(faces.room(0), school.key("admin", room="R"), minute=1))
    ok(school.post(faces.room(1), school.key("admin", room="R"), minute=20))
    assert school.statuses(session) == {"S0": "present", "S1": "present"}


def test_turning_lateness_off_corrects_the_register(school, client, faces):
    session = school.lesson(0, 1)
    for minute, frame in ((1, faces.room(0)), (20, faces.room(0, 1))):
        ok(school.post(frame, session_id=session, minute=minute))
    ok(client.patch(f"/sessions/{session}", json={"late_after_s": None}))
    history = ok(client.get(f"/sessions/{session}/attendance/S1/history"))
    assert [change["status"] for change in history] == ["late", "present"]


def test_a_seat_that_changes_hands_changes_its_name(school, faces):
    session = school.lesson(0, 1, 2)
    sitters = [0] * 4 + [5] * 3 + [1] * 3
    for step, sitter in enumerate(sitters):
        names = school.names(faces.room(sitter), session_id=session, minute=1 + step / 6)
        assert names == [None if sitter == 5 else f"S{sitter}"]
    records = school.records(session)
    assert records["S0"]["last_seen"][:19] == school.at(1.5)[:19]
    assert (records["S0"]["looks"], records["S2"]["status"]) == (1, "not_seen")


def test_handheld_photos_need_not_line_up(school, faces):
    session = school.lesson(0, 1, 2, 3)
    assert school.names(faces.room(0, 1), session_id=session, minute=1) == ["S0", "S1"]
    assert school.names(faces.room(2, 0, size=(900, 600)), session_id=session, minute=1.1) == [
        "S2",
        "S0",
    ]
    assert list(school.statuses(session).values()) == ["present"] * 3 + ["not_seen"]


def test_a_frames_time_must_be_believable(school, faces):
    session, frame = school.lesson(0), faces.room(0)
    refused(school.post(frame, session_id=session, minute=50), 422, "captured_in_future")
    refused(school.post(frame, session_id=session, minute=-60), 422, "outside_session")
    refused(school.post(frame, captured_at="2026-01-01T08:00:00"), 422, "invalid_request")
    refused(school.post(frame, session=session), 422, "invalid_request")
    assert school.statuses(session) == {"S0": "not_seen"}


def test_a_camera_shows_its_state_and_ignores_its_zones(school, client, faces):
    session, key = school.lesson(0, 1), school.key("camera", room="R")
    (camera,) = ok(client.get("/cameras"))
    assert camera["trouble"] == "never_heard"
    ok(client.patch(f"/cameras/{camera['id']}", json={"zones": [[0, 0, 0.25, 1]]}))
    assert school.names(faces.room(0, 1, size=(640, 360)), key=key) == ["S1"]
    (camera,) = ok(client.get("/cameras"))
    assert (camera["width"], camera["faces"], camera["trouble"]) == (640, 1, "low_resolution")
    ok(school.post(faces.room(None, None, 2, 3, 4, scale=0.25), key))
    assert ok(client.get("/cameras"))[0]["trouble"] == "faces_too_small"
    assert school.statuses(session)["S0"] == "not_seen"
    school.clock.set(school.at(50))
    assert ok(client.get("/cameras"))[0]["trouble"] == "silent"
    school.clock.set(school.at(600))
    for frame in (faces.room(size=(352, 288)), b"not looked at"):
        assert ok(school.post(frame, key))["reason"] == "no_session"
        assert ok(client.get("/cameras"))[0]["width"] == 352
