"""Large schools: reports on millions of records, and galleries of up to 100,000 faces."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import insert

from benchmarks import postgres, replay, simulation, sources, university
from benchmarks.server import Server
from rollcall.access.context import Desk
from rollcall.arrays import unit
from rollcall.db.database import Database
from rollcall.db.recognition import Photo, Vector
from rollcall.db.school import Student
from rollcall.recognition import gallery
from rollcall.settings import Settings


@contextmanager
def school(postgresql: bool = False) -> Iterator[tuple[Server, Desk]]:
    with ExitStack() as stack:
        url = stack.enter_context(postgres.running()).new_database() if postgresql else ""
        folder = Path(stack.enter_context(TemporaryDirectory()), "data")
        server = stack.enter_context(Server(folder, database_url=url).running())
        settings = Settings.model_validate(
            {"data_dir": folder, "database_url": url or None, "timezone": "UTC"}
        )
        yield server, Desk(Database(settings), settings)


def reports(students: int = 30_000, postgresql: bool = False) -> None:
    """The median and the slowest of 20 requests, each for another session, course or student."""
    paths = {
        "register": "/sessions/{n}/attendance",
        "course_records": "/reports/attendance?course=C{n:05d}",
        "course_summary": "/reports/summary?course=C{n:05d}",
        "course_grid": "/reports/grid?course=C{n:05d}",
        "student_records": "/reports/attendance?student_id={n:08d}",
        "student_summary": "/reports/summary?by=course&student_id={n:08d}",
        "school_records_page": "/reports/attendance",
        "school_at_risk_page": "/reports/at-risk?limit=100",
        "school_unsigned_page": "/reports/unsigned?limit=100",
    }
    shown: dict[str, object] = {}
    with school(postgresql) as (server, desk):
        university.fill(desk, students)
        for name, path in paths.items():
            replies = (server.client.get(path.format(n=n * students // 200)) for n in range(1, 21))
            ms = [reply.raise_for_status().elapsed.total_seconds() * 1000 for reply in replies]
            shown[f"{name}_ms"] = [round(median(ms)), round(max(ms))]
        start, lines, memory = time.perf_counter(), 0, [server.memory_mb()]
        with server.client.stream("GET", "/reports/attendance?format=csv") as reply:
            for block in reply.iter_bytes(2**22):
                lines += block.count(b"\n")
                memory.append(server.memory_mb())
        shown["export"] = {
            "rows": lines - 1,
            "seconds": round(time.perf_counter() - start),
            "memory_mb_before_and_most": [memory[0], max(memory)],
        }
        erasure = server.client.delete("/students/00000001").raise_for_status()
        shown["erasure_s"] = round(erasure.elapsed.total_seconds(), 1)
    print(json.dumps(shown))


def galleries() -> None:
    """A new frame against the whole school, and an enrollment, as random vectors are added."""
    folder, rng, size = simulation.lessons(simulation.Recipe(1)), np.random.default_rng(0), 0
    shown: dict[int, object] = {}
    frames = [path.read_bytes() for path in sorted((folder / "lesson-0").iterdir())[:10]]
    portraits = iter(sources.people(sources.lfw()))
    with school() as (server, desk):
        for wanted in (100, 1000, 10_000, 100_000):
            pks = range(10**6 + size + 100 * len(shown), 10**6 + wanted + 100 * len(shown))
            vectors = unit(rng.standard_normal((len(pks), 128), dtype=np.float32))
            with desk.writing() as ctx:
                sql, made = ctx.db.connection(), {"created_at": ctx.now}
                names = dict.fromkeys(("name", "searchable", "given_first"), "x")
                sql.execute(
                    insert(Student),
                    [{"id": pk, "student_id": str(pk), **names, **made} for pk in pks],
                )
                empty = {"digest": "", "geometry": [], "cutout": b"", **made}
                sql.execute(insert(Photo), [{"id": pk, "student_pk": pk, **empty} for pk in pks])
                pairs = zip(pks, map(gallery.to_bytes, vectors), strict=True)
                sql.execute(
                    insert(Vector),
                    [{"photo_pk": pk, "model_pk": 1, "vector": at} for pk, at in pairs],
                )
                gallery.announce(ctx.db, pks)
            size, enrolling = wanted, []
            # The earlier looks fall while the server reads the new vectors, or is still compiling.
            looks = [
                replay.recognize(server.client, frame, record=False)[1] for frame in frames * 4
            ]
            for number in range(9):
                start = time.perf_counter()
                replay.enroll(server.client, f"{wanted}-{number}", next(portraits)[0].read_bytes())
                enrolling.append(time.perf_counter() - start)
            ms = {
                "frame_ms": round(1000 * median(looks[-len(frames) * 2 :])),
                "enroll_ms": round(1000 * median(enrolling)),
            }
            shown[wanted] = ms | {"memory_mb": server.memory_mb()}
    print(json.dumps(shown))
