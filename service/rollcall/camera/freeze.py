"""Noticing a camera that repeats one picture, which would keep a past class in the room."""

import zlib
from collections import deque
from datetime import datetime, timedelta

import numpy as np

from rollcall.arrays import Pixels
from rollcall.camera.shots import Shot
from rollcall.errors import RollcallError, Unavailable
from rollcall.vision.images import decode

_FROZEN_AFTER = timedelta(seconds=60)  # A codec may repeat a still room until its next keyframe.
_THUMBNAIL_PX = 240
_FLAT_LEVELS = 16
_CODEC_LEVELS = 24  # A thumbnail that moves by more has seen something happen.
_CROWD = 3  # Fewer faces may be portraits on the wall of an empty room.
_REMEMBERED = 24  # pictures


class FreezeWatch:
    """Compares pixels, as a file's own time stamp may tick on.

    A working sensor's noise lets no picture come twice. A frozen one may shift as much whenever
    its encoder changes quality, but then a crowd in it stays motionless.
    """

    def __init__(self) -> None:
        self._still: tuple[Pixels, datetime] | None = None
        self._checksums: deque[int] = deque(maxlen=_REMEMBERED)

    def require_live(self, shot: Shot, faces: int = 0) -> None:
        """`faces` is how many the server last found."""
        pixels = pixels_of(shot, enough_px=_THUMBNAIL_PX)
        is_flat = np.ptp(pixels) < _FLAT_LEVELS  # A dark room is not a fault of the camera.
        if is_flat or not self._still or _has_changed(self._still[0], pixels):
            self._still = (pixels, shot.at)
            self._checksums.clear()
        self._checksums.append(zlib.crc32(pixels.tobytes()))
        repeats = len(self._checksums) - len(set(self._checksums))
        lifeless = 2 * repeats >= len(self._checksums) or faces >= _CROWD
        if lifeless and shot.at - self._still[1] >= _FROZEN_AFTER:
            detail = "The picture is frozen, and is not sent until it changes."
            raise Unavailable("camera_frozen", detail)


def _has_changed(before: Pixels, after: Pixels) -> bool:
    if before.shape != after.shape:
        return True
    return bool(np.abs(before.astype(np.int16) - after).max() > _CODEC_LEVELS)


def pixels_of(shot: Shot, enough_px: int | None = None) -> Pixels:
    try:
        return decode(shot.image, enough_px=enough_px)
    except RollcallError as error:
        raise Unavailable("bad_picture", f"The source gave no usable picture. {error}") from None
