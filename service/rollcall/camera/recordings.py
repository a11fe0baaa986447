"""Frames from a video file, a photo or a folder of photos."""

import re
from collections.abc import Generator, Iterator
from datetime import datetime, timedelta
from itertools import chain, pairwise
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from rollcall.camera.sampler import Sampler
from rollcall.camera.shots import Shot
from rollcall.camera.streams import video_in
from rollcall.errors import SetupError

_PHOTOS = {
    *(".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif"),
    *(".avif", ".gif", ".bmp", ".tif", ".tiff"),
}


def recorded_shots(path: Path, start: datetime, interval_s: float) -> Generator[Shot, None, None]:
    """A frame for each interval of the recording, which began at `start`."""
    try:
        if path.is_dir() or _is_photo(path):
            for number, photo in enumerate(_photos(path)):
                at = start + timedelta(seconds=number * interval_s)
                yield Shot(photo.read_bytes(), at, photo.name)
        else:
            yield from _video_shots(path, start, interval_s)
    except (av.FFmpegError, OSError) as error:
        raise _unreadable(f"The recording cannot be read ({error.strerror}).") from None


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in _PHOTOS and not path.name.startswith(".") and path.is_file()


def _photos(path: Path) -> list[Path]:
    if not (photos := list(filter(_is_photo, path.iterdir())) if path.is_dir() else [path]):
        raise _unreadable("The folder holds no photos. Its subfolders and videos are not read.")
    return sorted(photos, key=_counting_order)


def _counting_order(path: Path) -> list[int | str]:
    """Puts 9.jpg before 10.jpg."""
    parts = re.split("([0-9]+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _video_shots(path: Path, start: datetime, interval_s: float) -> Iterator[Shot]:
    with av.open(path) as container:
        if not (stream := video_in(container)):
            raise _unreadable("The file holds no video that can be decoded.")
        sampler = Sampler(stream, interval_s)
        for packet, offset_s in _timed(container, stream):
            if image := sampler.offer(packet, offset_s):
                yield Shot(image, start + timedelta(seconds=offset_s), f"{sampler.codec} video")


def _timed(
    container: InputContainer, stream: VideoStream
) -> "Iterator[tuple[av.Packet[VideoStream], float]]":
    """Packets with their seconds from the start. Stamps may be missing, damaged, or restart."""
    frame_s = 1 / float(stream.guessed_rate or 25)
    offset_s, last_s = -frame_s, None
    packets = (packet for packet in container.demux(stream) if packet.size)
    for packet, following in pairwise(chain(packets, [None])):
        assert packet is not None
        stamp_s, next_s = _stamp_s(packet), _stamp_s(following)
        if stamp_s is None or last_s is None:
            offset_s += frame_s
        elif next_s is not None and last_s <= next_s and not last_s <= stamp_s <= next_s:
            stamp_s = last_s  # Its neighbors agree that this stamp is wrong.
        else:
            offset_s += frame_s if stamp_s < last_s else stamp_s - last_s
        last_s = stamp_s
        yield packet, round(offset_s, 3)


def _stamp_s(packet: "av.Packet[VideoStream] | None") -> float | None:
    return None if packet is None or packet.dts is None else float(packet.dts * packet.time_base)


def _unreadable(detail: str) -> SetupError:
    return SetupError("bad_recording", detail)
