"""The cameras to serve: one from the command line, or many from a TOML file."""

import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr, ValidationError

from rollcall.camera import sources
from rollcall.errors import SetupError
from rollcall.text import Draft, Id, Moment, Name, faults


def _fits_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("is not a key as the server gave it")
    return SecretStr(text)


def _as_typed(password: object) -> object:
    if isinstance(password, float):  # TOML would make 1234.5 of 1234.50.
        raise ValueError("put it in quotes")
    return password


def _bare(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("must be the server's address alone, without a login or a query")
    return url


def _with_offset(moment: object) -> datetime:
    """A time without an offset is on this computer's clock."""
    if ":" not in str(moment):
        raise ValueError("needs a day and a time, such as 2026-09-14T09:00")
    return datetime.fromisoformat(str(moment)).astimezone()


class Options(Draft):
    """What the command line, the top of a file and each camera in it may set."""

    url: Annotated[HttpUrl, AfterValidator(_bare)] = HttpUrl("http://127.0.0.1:8000")
    key: Annotated[SecretStr, AfterValidator(_fits_a_header)] | None = None
    interval: float = Field(default=5, ge=0.05, le=3600, strict=True)
    user: str | None = None
    password: Annotated[SecretStr, BeforeValidator(_as_typed)] | None = None
    verify_tls: bool = True
    backlog_mb: float = Field(default=32, ge=0, le=4096, strict=True)
    session: Id | None = None
    start: Annotated[Moment, BeforeValidator(_with_offset)] | None = None


class _Entry(Options):
    source: SecretStr
    name: Name | None = None


class _File(Options):
    camera: list[dict[str, Any]] = Field(default_factory=list)


@dataclass(frozen=True)
class Camera:
    name: str
    source: sources.Source
    options: Options = field(repr=False)


def load(source: str, **given: Any) -> list[Camera]:
    """`given` holds `Options` from the command line. A file's own values come first."""
    given = {name: value for name, value in given.items() if value is not None}
    if "://" in source or not source.lower().endswith(".toml"):
        return [_camera({**given, "source": source}, Path())]
    _validated(Options, given)
    path = Path(source).expanduser()
    try:
        return _from_file(path, given)
    except SetupError as error:
        raise SetupError(error.code, f"{path}: {error}") from None


def _from_file(path: Path, given: dict[str, Any]) -> list[Camera]:
    try:
        file = _validated(_File, tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise _bad(f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise _bad("Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise _bad(f"This is not valid TOML. {error}.") from None
    if not file.camera:
        raise _bad("There is no camera in it. Begin each with a line that reads [[camera]].")
    shared = given | file.given()
    del shared["camera"]
    cameras = []
    for number, entry in enumerate(file.camera, 1):
        try:
            cameras.append(_camera(shared | entry, path.parent))
        except SetupError as error:
            raise SetupError(error.code, f"camera {number}: {error}") from None
    uses = Counter(camera.name for camera in cameras)
    return [
        replace(camera, name=f"{camera.name} ({number})") if uses[camera.name] > 1 else camera
        for number, camera in enumerate(cameras, 1)
    ]


def _camera(values: dict[str, Any], folder: Path) -> Camera:
    entry = _validated(_Entry, values)
    password = entry.password.get_secret_value() if entry.password else None
    text = entry.source.get_secret_value()
    source = sources.parse(text, folder, entry.user, password, entry.verify_tls)
    if entry.start and not isinstance(source, Path):
        raise _bad("start: only a recording has one. A live camera's frames are dated as taken.")
    return Camera(entry.name or str(source), source, entry)


_Schema = TypeVar("_Schema", bound=Options)


def _validated(schema: type[_Schema], values: dict[str, Any]) -> _Schema:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise _bad(faults(error.errors())) from None


def _bad(detail: str) -> SetupError:
    return SetupError("bad_camera_config", detail)
