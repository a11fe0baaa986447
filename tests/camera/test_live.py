"""Live cameras on loopback, posting to a stand-in for the server."""

import socket
from datetime import timedelta
from itertools import pairwise

import pytest

from rollcall.camera import freeze, live, streams
from rollcall.camera.capture import Connector
from rollcall.camera.check import findings
from rollcall.camera.config import Options, load
from rollcall.camera.server import Outage, Server
from rollcall.camera.shots import Shot, now
from rollcall.errors import Invalid, SetupError
from tests.camera import rig
from tests.camera.pictures import jpeg, number_in
from tests.camera.rig import PASSWORD, USER


def problem(status, code, **headers):
    return status, {"code": code, "detail": f"It is {code}."}, headers


def no_session(next_at=None):
    next_at = next_at and next_at.isoformat()
    body = {"session_id": None, "faces": [], "reason": "no_session", "next_session_at": next_at}
    return 200, body, {}


def rising(values):
    return all(earlier < later for earlier, later in pairwise(values))


@pytest.mark.parametrize("clip", ["h264", "hevc", "h264-sparse", "hevc-sparse"])
def test_rtsp_with_a_password(rtsp, start, inbox, until, caplog, clip):
    began = now()
    start(f"rtsp://{USER}:{PASSWORD}@{rtsp}/{clip}", interval=0.4)
    until(lambda: len(inbox.posts) >= 3)
    posts = sorted(inbox.posts, key=lambda post: post.at)
    assert rising([number_in(post.image) for post in posts])
    assert began < posts[0].at < posts[-1].at < now()
    assert {post.key for post in posts} == {"room-key"}
    assert clip[:4] in caplog.text and "s3" not in caplog.text


def test_a_wrong_rtsp_password_stops_the_camera(rtsp, start, caplog):
    with pytest.raises(SetupError, match="rejected the user name or password") as caught:
        start(f"rtsp://{USER}:hunter2@{rtsp}/h264").wait()
    assert "hunter2" not in caplog.text + str(caught.value)


def test_a_wrong_rtsp_path_is_logged_without_the_password(rtsp, start, until, caplog):
    start(f"rtsp://{USER}:{PASSWORD}@{rtsp}/nothing")
    until(lambda: "Trying again" in caplog.text)
    assert "404" in caplog.text and "s3" not in caplog.text


def test_a_camera_that_accepts_and_says_nothing_times_out(start, until, caplog, monkeypatch):
    monkeypatch.setattr(streams, "TIMEOUT_S", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for scheme in ("rtsp", "http"):
            start(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/live")
        until(lambda: caplog.text.count("Trying again") >= 2)
    assert "timed out" in caplog.text and "no valid answer" in caplog.text


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
@pytest.mark.parametrize("path", ["snapshot", "mjpeg", "mjpeg-bare"])
def test_http_frames_are_passed_on_untouched(http_camera, start, inbox, until, scheme, path):
    http_camera.scheme = scheme
    start(f"{http_camera.url}/{path}")
    until(lambda: len(inbox.posts) >= 3)
    posts = sorted(inbox.posts, key=lambda post: post.at)
    assert rising([number_in(post.image) for post in posts])
    assert all(post.image == jpeg(number_in(post.image)) for post in posts)
    assert (set(http_camera.logins), http_camera.wrong_logins) == ({scheme}, 0)


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_a_wrong_password_is_tried_once_for_all_channels_and_others_go_on(
    http_camera, start, inbox, until, tmp_path, caplog, scheme
):
    http_camera.scheme = scheme
    sources = [f"http://{USER}:hunter2@{http_camera.host}/snapshot/{n}" for n in range(4)]
    entries = enumerate([*sources, f"{http_camera.url}/snapshot"])
    path = tmp_path / "cameras.toml"
    path.write_text("".join(f"[[camera]]\nsource = '{url}'\nkey = 'k{n}'\n" for n, url in entries))
    fleet = start(path)
    until(lambda: caplog.text.count("rejected the user name") == 4)
    before = len(inbox.posts)
    until(lambda: len(inbox.posts) > before)
    fleet.stop()
    assert http_camera.wrong_logins == 1
    assert {post.key for post in inbox.posts} == {"k4"}
    with pytest.raises(SetupError, match="Stopped by errors"):
        fleet.wait()


def test_a_dropped_stream_is_joined_again(http_camera, start, inbox, until, caplog):
    http_camera.frames_per_stream = 5
    start(f"{http_camera.url}/mjpeg")
    until(lambda: any(number_in(post.image) >= 5 for post in inbox.posts))
    assert "stream ended" in caplog.text


def test_a_missing_webcam_is_waited_for(start, until, caplog):
    start("97")
    until(lambda: "Trying again" in caplog.text)
    assert "webcam 97" in caplog.text


def test_a_frozen_picture_is_withheld_until_it_changes(
    http_camera, start, inbox, until, caplog, monkeypatch
):
    monkeypatch.setattr(freeze, "_FROZEN_AFTER", timedelta(0))
    http_camera.picture = lambda number: jpeg(max(number, 1))
    start(f"{http_camera.url}/snapshot")
    until(lambda: len(inbox.posts) >= 2)
    assert sorted(number_in(post.image) for post in inbox.posts)[:2] == [1, 2]
    assert "frozen" in caplog.text


def test_an_outage_is_made_up_with_true_times_after_retry_after(http_camera, start, inbox, until):
    taken_at = {}

    def picture(number):
        taken_at[number] = now()
        return jpeg(number)

    http_camera.picture = picture
    inbox.script = [problem(503, "busy", **{"Retry-After": "2"})]
    start(f"{http_camera.url}/snapshot")
    until(lambda: {0, 1, 2} <= {number_in(post.image) for post in inbox.taken})
    refused, first = inbox.posts[:2]
    assert first.heard_s - refused.heard_s >= 2
    assert number_in(first.image) > 0  # The newest does not wait behind the backlog.
    times = {number_in(post.image): post.at for post in inbox.taken}
    assert all(taken_at[number] <= times[number] <= taken_at[number + 1] for number in (0, 1))


def test_a_server_that_is_not_up_yet_gets_the_first_frame_later(http_camera, start, until, caplog):
    inbox = rig.Inbox()
    with rig.http_server(inbox) as host:
        pass
    start(f"{http_camera.url}/snapshot", url=f"http://{host}")
    until(lambda: "cannot be reached" in caplog.text)
    with rig.http_server(inbox, int(host.split(":")[1])):
        until(lambda: any(post.image == jpeg(0) for post in inbox.posts))
    assert inbox.posts[0].status == 200


def test_a_refused_frame_is_dropped_and_the_next_is_sent(http_camera, start, inbox, until, caplog):
    inbox.script = [problem(422, "captured_in_future")]
    start(f"{http_camera.url}/snapshot")
    until(lambda: len(inbox.taken) >= 2)
    assert inbox.posts[0].image not in [post.image for post in inbox.taken]
    assert "captured_in_future" in caplog.text


@pytest.mark.parametrize(
    "answer",
    [
        problem(401, "bad_key"),
        problem(403, "not_your_room"),
        problem(404, "session_not_found"),
        problem(409, "session_confirmed"),
        problem(422, "outside_session"),
    ],
)
def test_what_no_retry_can_mend_stops_the_camera(http_camera, start, inbox, answer):
    inbox.usual = answer
    with pytest.raises(SetupError) as caught:
        start(f"{http_camera.url}/snapshot", session=7).wait()
    assert caught.value.code == answer[1]["code"]
    assert [post.query["session_id"] for post in inbox.posts] == ["7"]


def test_a_camera_given_one_session_ends_with_it(http_camera, start, inbox, caplog):
    inbox.script, inbox.usual = [inbox.usual], problem(422, "outside_session")
    start(f"{http_camera.url}/snapshot", session=7).wait()
    assert "The session is over" in caplog.text


def test_an_outage_that_outlasts_a_named_session_is_still_made_up(http_camera, start, inbox):
    away = problem(503, "busy", **{"Retry-After": "1"})
    inbox.script = [away, problem(422, "outside_session")]
    start(f"{http_camera.url}/snapshot", session=7).wait()
    assert jpeg(0) in [post.image for post in inbox.taken]
    assert max(post.at for post in inbox.taken) < inbox.posts[1].at


@pytest.mark.parametrize(
    ("answer", "dropped"), [((500, "internal_error"), 1), ((409, "concurrent_change"), 0)]
)
def test_a_server_that_fails_every_frame_costs_at_most_one(inbox, answer, dropped):
    server = Server(Options(url=inbox.url, key="room-key", session=7))
    well, inbox.usual, errors = inbox.usual, problem(*answer), []
    for held in (Shot(jpeg(number), now()) for number in range(3)):
        for _ in range(3):
            with pytest.raises((Outage, Invalid)) as caught:
                server.post(held)
            errors.append(caught.type)
    assert errors.count(Invalid) == dropped
    inbox.usual = well
    assert server.post(held).session_id == 7
    server.close()


@pytest.mark.parametrize(("minutes", "said"), [(-5, "behind"), (5, "ahead of")])
def test_a_wrong_clock_fails_the_check_and_is_logged(
    http_camera, start, inbox, until, caplog, monkeypatch, minutes, said
):
    monkeypatch.setattr("rollcall.camera.server.now", lambda: now() + timedelta(minutes=minutes))
    (camera,) = load(f"{http_camera.url}/snapshot", url=inbox.url, key="room-key", session=7)
    with pytest.raises(SetupError, match=f"clock is {said}"):
        list(findings(camera, Connector()))
    assert inbox.posts[0].query == {"record": "false", "session_id": "7"}
    start(f"{http_camera.url}/snapshot")
    until(lambda: f"clock is {said}" in caplog.text)


def test_it_hangs_up_between_lessons_and_wakes_for_the_next(http_camera, start, inbox, until):
    lesson_at = now() + timedelta(seconds=2)
    inbox.script = [no_session(lesson_at)]
    start(f"{http_camera.url}/mjpeg", interval=1)
    until(lambda: inbox.posts and inbox.posts[-1].at >= lesson_at)
    assert len(http_camera.logins) == 2
    until(lambda: http_camera.streaming == 1)


@pytest.mark.parametrize("interval", [0.5, 600])
def test_a_resting_camera_still_calls(http_camera, start, inbox, until, monkeypatch, interval):
    monkeypatch.setattr(live, "_LONGEST_REST", timedelta(seconds=1))
    inbox.usual = no_session(now() + timedelta(days=2))
    start(f"{http_camera.url}/snapshot", interval=interval)
    until(lambda: len(inbox.posts) >= 3)
    assert inbox.posts[2].at - inbox.posts[0].at > timedelta(seconds=1.2)


def test_names_never_reach_the_log(http_camera, start, inbox, until, caplog):
    face = {"box": [0, 0, 9, 9], "student_id": "S-42", "name": "Lan Pham", "reason": None}
    inbox.usual = 200, {"session_id": 7, "faces": [face]}, {}
    start(f"{http_camera.url}/snapshot")
    until(lambda: "session 7" in caplog.text)
    assert "Lan" not in caplog.text and "S-42" not in caplog.text
