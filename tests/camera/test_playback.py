from datetime import UTC, datetime, timedelta

import av
import pytest

from rollcall.camera import playback, recordings
from rollcall.camera.recordings import recorded_shots
from rollcall.camera.shots import now
from rollcall.errors import SetupError
from rollcall.vision.images import decode
from tests.camera.pictures import HEIGHT, WIDTH, jpeg, number_in, numbered
from tests.camera.rig import FPS, write_clip

BEGAN = datetime(2025, 9, 15, 9, tzinfo=UTC)
OUTSIDE = 422, {"code": "outside_session", "detail": "Outside."}, {}


@pytest.fixture
def photos(tmp_path):
    for number in (10, 9, 100):
        (tmp_path / f"shot{number}.JPG").write_bytes(jpeg(number))
    (tmp_path / "._shot9.JPG").write_bytes(b"a Mac's notes")
    (tmp_path / "Thumbs.db").touch()
    return tmp_path


def played(posts):
    return [(number_in(post.image), (post.at - BEGAN).total_seconds()) for post in posts]


def test_a_video_is_dated_from_its_sessions_start(clips, start, inbox):
    inbox.script = [(200, {"starts_at": BEGAN.isoformat()}, {})]
    start(clips / "hevc.mkv", session=7, interval=4).wait()
    assert played(inbox.posts) == [(0, 0), (100, 4), (200, 8), (300, 12), (400, 16)]
    assert {post.query["session_id"] for post in inbox.posts} == {"7"}


@pytest.mark.parametrize("name", ["09:00.mp4", "a.ts", "a.avi", "raw.h264"])
def test_frames_have_their_own_times_in_any_container(tmp_path, name):
    path = write_clip(tmp_path / name, "h264", map(numbered, range(130)), 25, b_frames=2)
    shots = list(recorded_shots(path, BEGAN, 2))
    assert [number_in(shot.image) for shot in shots] == [0, 2 * FPS, 4 * FPS]
    seconds = [(shot.at - BEGAN).total_seconds() for shot in shots]
    assert seconds == pytest.approx([0, 2, 4], abs=0.1)


def test_a_title_that_is_not_utf_8_is_no_obstacle(tmp_path):
    path = write_clip(tmp_path / "a.mp4", "h264", map(numbered, range(5)), 25)
    data = path.read_bytes()
    assert b"Lavf" in data
    path.write_bytes(data.replace(b"Lavf", b"Ph\xf2n"))
    assert len(list(recorded_shots(path, BEGAN, 2))) == 1


def test_a_phones_video_is_turned_upright(clips, tmp_path):
    path = tmp_path / "phone.mp4"
    with av.open(str(clips / "h264.mkv")) as source, av.open(str(path), "w") as turned:
        stream = turned.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(90)
        packet = next(source.demux())
        packet.stream = stream
        turned.mux(packet)
    (shot,) = recorded_shots(path, BEGAN, 5)
    pixels = decode(shot.image)
    assert pixels.shape == (WIDTH, HEIGHT, 3)
    assert pixels[0, -1, 0] > 150 > pixels[0, 0, 0]  # The red lower half is now on the right.


def test_a_folder_is_played_in_counting_order_and_loses_nothing_to_a_busy_server(
    photos, start, inbox
):
    inbox.script = [(429, {}, {"Retry-After": "0"})]
    start(photos, start=BEGAN, interval=60).wait()
    assert played(inbox.taken) == [(9, 0), (10, 60), (100, 120)]


def test_without_a_start_it_plays_as_if_live(photos, start, inbox):
    began = now()
    start(photos, interval=0.2).wait()
    assert began <= inbox.posts[0].at == inbox.posts[2].at - timedelta(seconds=0.4)
    assert inbox.posts[2].at <= now()


def test_a_recording_may_begin_before_its_session_and_outlast_it(clips, start, inbox, caplog):
    inbox.script = [OUTSIDE, inbox.usual, OUTSIDE]
    start(clips / "h264.mkv", session=7, start=BEGAN, interval=2).wait()
    assert len(inbox.posts) == 3
    assert "1 outside the session, 1 recorded" in caplog.text


def test_a_cameras_key_is_asked_for_the_start(photos, start, inbox):
    inbox.script = [(403, {"code": "forbidden", "detail": "No."}, {}), OUTSIDE]
    with pytest.raises(SetupError, match="--start"):
        start(photos, session=7).wait()


def test_a_recording_that_met_no_lesson_is_an_error(photos, start, inbox):
    inbox.usual = 200, {"session_id": None, "faces": [], "reason": "no_session"}, {}
    with pytest.raises(SetupError, match="3 between lessons"):
        start(photos, start=BEGAN).wait()


def test_it_gives_up_on_a_server_that_stays_away(photos, start, inbox, monkeypatch):
    monkeypatch.setattr(playback, "_PATIENCE_S", 0.1)
    inbox.usual = 502, "<html>", {}
    with pytest.raises(SetupError, match="502"):
        start(photos).wait()


def test_a_frame_that_keeps_breaking_the_server_is_skipped(photos, start, inbox):
    inbox.script = [(500, {}, {"Retry-After": "0"})] * 3
    start(photos, start=BEGAN).wait()
    assert [number for number, _ in played(inbox.taken)] == [10, 100]


def test_what_is_not_a_recording_is_named_as_such(tmp_path, start):
    with pytest.raises(SetupError, match="no photos"):
        start(tmp_path).wait()
    (tmp_path / "lesson.mp4").write_text("not a video")
    with pytest.raises(SetupError, match="cannot be read"):
        start(tmp_path / "lesson.mp4").wait()


@pytest.mark.parametrize("error_s", [3000, -3000])
def test_one_damaged_stamp_misdates_nothing(tmp_path, monkeypatch, error_s):
    clip = write_clip(tmp_path / "clip.mkv", "h264", map(numbered, range(100)), gop=5)
    wanted = [shot.at for shot in recorded_shots(clip, BEGAN, 1)]

    def damaged(packet, read=recordings._stamp_s):
        return read(packet) + error_s if read(packet) == 1.08 else read(packet)

    monkeypatch.setattr(recordings, "_stamp_s", damaged)
    assert [shot.at for shot in recorded_shots(clip, BEGAN, 1)] == wanted
