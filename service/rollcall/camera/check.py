"""Trying a source once, and saying what it gave. Nothing is recorded."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from rollcall.camera.capture import Connector
from rollcall.camera.config import Camera
from rollcall.camera.freeze import pixels_of
from rollcall.camera.pace import Pace
from rollcall.camera.recordings import recorded_shots
from rollcall.camera.server import Answer, Server
from rollcall.camera.shots import Shot, now
from rollcall.errors import SetupError

_SUBSTREAM_PIXELS = 1280 * 720


def findings(camera: Camera, connector: Connector) -> Iterator[str]:
    """Sentences for a person. Raises at the first thing that does not work."""
    shot = _first_shot(camera, connector)
    height, width = pixels_of(shot).shape[:2]
    yield f"Got {width}x{height} from {shot.origin}, {len(shot.image) / 1000:.0f} kB a frame."
    if width * height < _SUBSTREAM_PIXELS:
        yield "That is too small for a classroom. If this is a substream, use the main stream."
    if not camera.options.key:
        yield "There is no key, so the server was not tried."
        return
    with closing(Server(camera.options)) as server:
        yield f"The server accepts the key. {_faces(server.try_out(shot))}"
        if server.clock_trouble:
            raise SetupError("wrong_clock", server.clock_trouble)


def _first_shot(camera: Camera, connector: Connector) -> Shot:
    if isinstance(camera.source, Path):
        shots = recorded_shots(camera.source, now(), camera.options.interval)
    else:
        shots = connector.shots(camera.source, Pace(camera.options.interval))
    with closing(shots):
        if not (shot := next(shots, None)):
            raise SetupError("no_picture", "The source holds no whole picture.")
        return shot


def _faces(answer: Answer | None) -> str:
    if not answer or answer.between_lessons:
        return "No lesson is on, so it did not look for faces."
    if not (widths := [face.box[2] - face.box[0] for face in answer.faces]):
        return "It found no faces."
    return (
        f"Faces found: {len(widths)}, the narrowest {min(widths):.0f} px wide "
        f"and the median {median(widths):.0f} px."
    )
