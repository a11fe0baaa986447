"""`rollcall camera`: send a camera's or a recording's frames to the server."""

import os
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from rollcall import logs
from rollcall.errors import RollcallError, SetupError

if TYPE_CHECKING:
    from rollcall.camera.config import Camera


def camera(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="An RTSP, MJPEG or snapshot URL, a webcam's number, a video file, a folder of "
            "photos, or a .toml file that lists cameras.",
        ),
    ],
    url: Annotated[
        str, typer.Option(envvar="ROLLCALL_URL", help="The Rollcall server.")
    ] = "http://127.0.0.1:8000",
    key: Annotated[
        str | None, typer.Option(envvar="ROLLCALL_KEY", help="The camera's key for the server.")
    ] = None,
    interval: Annotated[float, typer.Option(help="Seconds between frames.")] = 5,
    check: Annotated[
        bool, typer.Option("--check", help="Try the source once, say what it gave, record nothing.")
    ] = False,
    session: Annotated[
        int | None, typer.Option(help="Send to this session, not to what is on in the key's room.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            help="When a recording began, such as 2026-09-14T09:00. By default, when its "
            "--session starts, or else now."
        ),
    ] = None,
    user: Annotated[
        str | None, typer.Option(envvar="ROLLCALL_CAMERA_USER", help="The camera's own user.")
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(envvar="ROLLCALL_CAMERA_PASSWORD", help="That user's password, as it is."),
    ] = None,
    verify_tls: Annotated[bool, typer.Option(help="Check the camera's certificate.")] = True,
    backlog_mb: Annotated[
        float, typer.Option(help="Memory for each camera's frames while the server is away.")
    ] = 32,
) -> None:
    """Send frames from cameras or a recording to the server."""
    from rollcall.camera import config

    cameras = config.load(
        source,
        url=url,
        key=key,
        interval=interval,
        session=session,
        start=start,
        user=user,
        password=password,
        verify_tls=verify_tls,
        backlog_mb=backlog_mb,
    )
    os.environ["no_proxy"] = "*"  # FFmpeg would dial rtsps:// cameras through the web proxy.
    (_check if check else _serve)(cameras)


def _serve(cameras: "list[Camera]") -> None:
    from rollcall.camera.fleet import Fleet

    logs.configure(structured=True)
    fleet = Fleet(cameras)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        fleet.start()
        fleet.wait()
    except KeyboardInterrupt:
        pass  # This is how a live camera is meant to end.
    finally:
        signal.signal(signal.SIGTERM, before)
        fleet.stop()


def _check(cameras: "list[Camera]") -> None:
    from rollcall.camera.capture import Connector
    from rollcall.camera.check import findings

    connector, failed = Connector(), []
    for one in cameras:
        try:
            for finding in findings(one, connector):
                typer.echo(f"{one.name}: {finding}")
        except RollcallError as error:
            typer.echo(f"{one.name}: {error}", err=True)
            failed.append(one.name)
    if failed:
        raise SetupError("check_failed", f"The check failed for {', '.join(failed)}.")
