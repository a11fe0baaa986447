from datetime import datetime

import pytest

from rollcall.camera import config
from rollcall.camera.sources import Webcam, parse
from rollcall.errors import SetupError


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("p@ss#w%rd", "p@ss#w%rd"),
        ("p%40ss%23w%25rd", "p@ss#w%rd"),
        ("@#%41", "@#%41"),
        ("Admin%123", "Admin%123"),
        ("100%ab", "100%ab"),
        ("a:b?c+d e", "a:b?c+d e"),
        ("a%2Fb", "a/b"),
    ],
)
def test_a_password_in_a_url_may_be_plain_or_encoded(typed, meant):
    camera = parse(f"rtsp://admin:{typed}@cam.test:554/live?channel=1")
    assert (camera.user, camera.password) == ("admin", meant)
    assert camera.url == "rtsp://cam.test:554/live?channel=1"
    assert parse(camera.url_with_login) == camera


def test_a_camera_is_shown_without_its_login_or_query():
    (camera,) = config.load("http://me:hunter2@[::1]:81/x?password=hunter2", key="hunter2")
    assert camera.name == "http://[::1]:81"
    assert "hunter2" not in repr(camera) + repr(camera.options)


@pytest.mark.parametrize(
    "source",
    [
        "admin:hunter2@cam.test/live",
        "rtsp://admin:hunter2/x@cam.test/live",
        "http://cam.test/x?password=a@hunter2",
        "rtsp://admin:hunter2/live",
        "rtsp://admin:hunter2@/live",
        "ftp://admin:hunter2@cam.test/",
        "",
    ],
)
def test_a_bad_source_is_refused_without_being_repeated(source):
    with pytest.raises(SetupError) as caught:
        config.load(source)
    assert caught.value.code == "bad_source"
    assert "hunter2" not in str(caught.value)


def test_a_number_is_a_webcam_unless_a_folder_has_that_name(tmp_path):
    assert parse("0", tmp_path) == Webcam("0")
    assert parse("/dev/video2", tmp_path) == Webcam("/dev/video2")
    (tmp_path / "0").mkdir()
    assert parse("0", tmp_path) == tmp_path / "0"


def test_a_camera_beats_its_file_and_the_file_beats_the_command_line(tmp_path):
    (tmp_path / "lesson.mp4").touch()
    path = tmp_path / "cameras.toml"
    text = """
        interval = 3
        user = "viewer"
        password = 123456
        [[camera]]
        name = "Phòng 1"
        source = "rtsp://cam.test/1"
        key = "one"
        interval = 2
        [[camera]]
        source = "lesson.mp4"
        start = 2026-09-14T09:00:00
    """
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    live, recording = config.load(str(path), interval=9, key="shared")
    assert (live.name, live.options.interval, live.source.password) == ("Phòng 1", 2, "123456")
    assert (recording.source, recording.options.interval) == (tmp_path / "lesson.mp4", 3)
    assert [one.options.key.get_secret_value() for one in (live, recording)] == ["one", "shared"]
    assert recording.options.start == datetime(2026, 9, 14, 9).astimezone()


def test_unnamed_channels_of_one_recorder_can_be_told_apart(tmp_path):
    path = tmp_path / "cameras.toml"
    path.write_text('camera = [{source = "rtsp://nvr.test/1"}, {source = "rtsp://nvr.test/2"}]')
    names = [camera.name for camera in config.load(str(path))]
    assert names == ["rtsp://nvr.test (1)", "rtsp://nvr.test (2)"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no camera"),
        ("[[cameras]]", "cameras: Extra"),
        ("[[camera]]\npassword = hunter2", "line 2"),
        ("[[camera]]\nname = 'a'", "camera 1: source"),
        ("[[camera]]\nsource = '0'\npasword = 'hunter2'", "camera 1: pasword"),
        ("[[camera]]\nsource = '0'\ninterval = 0", "interval"),
        ("[[camera]]\nsource = '0'\nkey = 'hunter2é'", "key"),
        ("[[camera]]\nsource = '0'\nstart = 2026-09-14T09:00:00", "only a recording"),
        ("password = 1234.50", "password: .*in quotes"),
        ("start = 2026-09-14", "a day and a time"),
        ("url = 'http://a:hunter2@server.test'", "url"),
    ],
)
def test_a_bad_file_says_where(tmp_path, text, said):
    path = tmp_path / "cameras.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(SetupError, match=said) as caught:
        config.load(str(path))
    assert "hunter2" not in str(caught.value)
