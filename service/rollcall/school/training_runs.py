"""The folders of training runs. An unfinished one can hold templates of students' faces."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import select

from rollcall.access.context import Context
from rollcall.db.recognition import Photo
from rollcall.db.school import Purpose
from rollcall.school.consent import consenting
from rollcall.settings import Settings

_BORROWED = "borrowed-photos.txt"


def run_folder(settings: Settings, name: str) -> Path:
    return settings.data_dir / "runs" / name


def lock_of(folder: Path) -> BaseFileLock:
    """Held while the run works. It raises `Timeout` at once if another process has it."""
    return FileLock(folder / ".lock", timeout=0)


def borrow(folder: Path, digests: Iterable[str]) -> None:
    """Note the enrollment photos that the run learns from, until `give_back`."""
    (folder / _BORROWED).write_text("\n".join(digests))


def give_back(folder: Path) -> None:
    (folder / _BORROWED).unlink(missing_ok=True)


def discard_revoked(ctx: Context) -> None:
    """Delete each interrupted run that borrowed a photo which may no longer be used.

    A run that is still working discards itself at its end.
    """
    usable = select(Photo.digest).where(Photo.student_pk.in_(consenting(Purpose.TRAINING)))
    for note in list(run_folder(ctx.settings, "").glob(f"*/{_BORROWED}")):
        with suppress(Timeout, FileNotFoundError), lock_of(note.parent):
            if set(note.read_text().split()) - set(ctx.db.scalars(usable)):
                shutil.rmtree(note.parent, ignore_errors=True)
