"""The real command, and the real server."""

import os
import select
import socket
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from benchmarks.server import COMMAND
from rollcall.vision.images import decode
from tests.camera import rig
from tests.camera.rig import PASSWORD, USER
from tests.school import School, ok


def command(*arguments, **variables):
    ours = {f"ROLLCALL_{name.upper()}": value for name, value in variables.items()}
    others = {name: at for name, at in os.environ.items() if not name.startswith("ROLLCALL_")}
    return {"args": [*COMMAND, "camera", *map(str, arguments)], "env": others | ours, "text": True}


def run(*arguments, **variables):
    done = subprocess.run(**command(*arguments, **variables), capture_output=True, timeout=60)
    return done.returncode, done.stdout + done.stderr


def test_check_says_what_it_got(rtsp):
    status, said = run(f"rtsp://{rtsp}/hevc", "--check", camera_user=USER, camera_password=PASSWORD)
    assert status == 0
    assert "320x176 from hevc video" in said and "substream" in said
    assert "server was not tried" in said


def test_check_goes_through_a_file_and_fails_if_any_camera_does(http_camera, tmp_path):
    urls = {
        "page": f"{http_camera.url}/",
        "locked": f"http://{USER}:hunter2@{http_camera.host}/snapshot?password=hunter2",
        "good": f"{http_camera.url}/snapshot",
    }
    path = tmp_path / "cameras.toml"
    path.write_text("".join(f"[[camera]]\nname='{n}'\nsource='{urls[n]}'\n" for n in urls))
    status, said = run(path, "--check")
    assert status == 1
    assert "page: The URL gives a web page" in said and "good: Got 320x176" in said
    assert "The check failed for page, locked." in said
    assert "hunter2" not in said and "Traceback" not in said


def test_a_web_proxy_is_not_used_for_cameras(http_camera):
    proxied = command(f"rtsps://{http_camera.host}/live", "--check")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        proxied["env"] |= {"http_proxy": url, "no_proxy": "", "NO_PROXY": ""}
        said = subprocess.run(**proxied, capture_output=True, timeout=60).stderr
        assert "cannot be read" in said
        assert not select.select([proxy], [], [], 0)[0]


def test_a_key_is_asked_for(http_camera):
    status, said = run(f"{http_camera.url}/snapshot")
    assert status == 1 and "ROLLCALL_KEY" in said


def test_the_client_loads_nothing_of_the_server():
    code = "import sys, rollcall.camera.fleet, rollcall.camera.check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "av" in loaded
    assert not {"openvino", "torch", "faiss", "sqlalchemy"} & set(loaded)


@pytest.mark.usefixtures("rtsp")  # It skips the test where GStreamer is missing.
def test_a_recording_and_a_live_camera_fill_registers(server, faces, tmp_path, until):
    school = School(server.client, faces)
    now_on = school.lesson(0, 1, 2)
    key = school.key("camera", room="R")["Authorization"].removeprefix("Bearer ")
    past = school.session("C", began_min_ago=3 * 24 * 60, room="R")
    early, later = decode(faces.room(0)), decode(faces.room(0, 1))
    clip = rig.write_clip(tmp_path / "h264.mkv", "h264", [early] * 25 + [later] * 100, gop=25)

    status, said = run(clip, "--session", past, "--interval", 1, url=server.url, key=server.key)
    assert status == 0 and "5 recorded" in said
    assert school.statuses(past) == {"S0": "present", "S1": "present", "S2": "not_seen"}
    first_seen = datetime.fromisoformat(school.records(past)["S1"]["first_seen"])
    assert first_seen == school.start + timedelta(seconds=1)

    with rig.rtsp_server(tmp_path) as host:
        source = f"rtsp://{USER}:{PASSWORD}@{host}/h264"
        status, said = run(source, "--check", url=server.url, key=key)
        assert status == 0 and "Faces found: 1" in said
        assert set(school.statuses(now_on).values()) == {"not_seen"}

        live = command(source, "--interval", 1, url=server.url, key=key)
        with subprocess.Popen(**live, stderr=subprocess.PIPE) as client:
            try:
                until(lambda: school.statuses(now_on)["S1"] == "present")
            finally:
                client.terminate()
            log = client.stderr.read()
    assert client.returncode == 0
    assert school.statuses(now_on) == {"S0": "present", "S1": "present", "S2": "not_seen"}
    assert f"session {now_on}" in log and "Student" not in log and PASSWORD not in log
    (camera,) = ok(server.client.get("/cameras"))
    assert (camera["width"], camera["height"], camera["trouble"]) == (1280, 720, None)
