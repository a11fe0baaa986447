"""Many rooms at once, and many frames in a row."""

import asyncio
import io
import itertools
import json
import random
import time
from collections import defaultdict
from datetime import UTC, datetime

import httpx
import numpy as np
from PIL import Image

from benchmarks import replay, simulation
from benchmarks.server import Server

_FILMED_FRAMES = 600  # Rooms share the lessons that these make.
_BELL_S = 30


def _rooms(server: Server, count: int, frames: int = 30) -> list[tuple[str, list[bytes]]]:
    """Each room's camera key and frames, with its lesson on."""
    folder = simulation.lessons(simulation.Recipe(1, -(-_FILMED_FRAMES // frames), frames))
    replay.enroll_all(server.client, folder / "enroll")
    lessons, rooms = replay.truth_of(folder)["lessons"], []
    films = [
        [(folder / frame["file"]).read_bytes() for frame in each["frames"]] for each in lessons
    ]
    for number in range(count):
        roster = lessons[number % len(lessons)]["roster"]
        replay.open_lesson(server.client, f"R{number}", roster, datetime.now(UTC))
        rooms.append((replay.camera_key(server.client, f"R{number}"), films[number % len(films)]))
    return rooms


def rooms(count: int = 50, interval_s: float = 5, frames: int = 120) -> None:
    """Every room posts 1080p frames from one bell on, while a register is read each second."""
    seconds: defaultdict[str, list[float]] = defaultdict(list)

    async def timed(
        client: httpx.AsyncClient, delay_s: float, key: str, frame: bytes | None
    ) -> None:
        await asyncio.sleep(delay_s)
        start, headers = time.perf_counter(), {"Authorization": f"Bearer {key}"}
        if frame:
            reply = await client.post("/recognize", content=frame, headers=headers)
        else:
            reply = await client.get("/sessions/1/attendance", headers=headers)
        taken, kind = time.perf_counter() - start, "frame" if frame else "register"
        seconds[f"{kind} {reply.status_code}"].append(taken)
        if frame and reply.is_success:
            seconds[f"{'within' if delay_s < _BELL_S else 'after'} {_BELL_S} s"].append(taken)

    async def run(server: Server, cameras: list[tuple[str, list[bytes]]]) -> None:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
        async with httpx.AsyncClient(
            base_url=server.url, timeout=60, limits=limits, trust_env=False
        ) as client:
            rng = random.Random(0)
            posts = [
                timed(client, phase + step * interval_s, key, frame)
                for (key, film), phase in ((each, rng.uniform(0, interval_s)) for each in cameras)
                for step, frame in enumerate(film)
            ]
            reads = [timed(client, at, server.key, None) for at in range(int(frames * interval_s))]
            await asyncio.gather(*posts, *reads)

    with replay.empty_school() as server:
        asyncio.run(run(server, _rooms(server, count, frames)))
        shown: dict[str, object] = {"peak_memory_mb": server.peak_memory_mb()}
    for kind, taken in sorted(seconds.items()):
        median, slow = np.percentile(taken, [50, 95]) * 1000
        shown[kind] = {"count": len(taken), "median_ms": round(median), "p95_ms": round(slow)}
    print(json.dumps(shown))


def memory(frames: int = 10_000) -> None:
    """The server's memory after each tenth of a long run of frames of 300 sizes, up to 4K."""
    rng, readings, faces = random.Random(0), [], 0
    with replay.empty_school() as server:
        cameras, pictures = _rooms(server, 20), []
        for number in range(300):
            key, film = cameras[number % len(cameras)]
            size = (rng.randint(160, 900), rng.randint(120, 600))
            image = Image.open(io.BytesIO(rng.choice(film))).convert("RGB")
            if number % 30:
                part = (0, 100, size[0], 100 + size[1])
                image = image.resize((3840, 2160)) if number == 1 else image.crop(part)
            image.save(out := io.BytesIO(), "JPEG", quality=85)
            pictures.append((key, out.getvalue()))
        for number, (key, picture) in zip(range(1, frames + 1), itertools.cycle(pictures)):
            at = datetime.now(UTC).isoformat()
            faces += len(replay.recognize(server.client, picture, key, captured_at=at)[0])
            if number % (frames // 10) == 0:
                readings.append(server.memory_mb())
    print(json.dumps({"faces": faces, "memory_mb": readings}))
