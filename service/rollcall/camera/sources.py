"""What SOURCE names, with any password set apart so that it is never shown."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from rollcall.errors import SetupError

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_ENCODED = re.compile(r"(?:[\w.~!$&'()*+,;=:-]|%[0-9A-Fa-f]{2})*", re.ASCII)
_WEBCAM = re.compile(r"[0-9]{1,2}|/dev/(?:video[0-9]+|v4l/.+)")


@dataclass(frozen=True)
class NetworkCamera:
    scheme: str
    host: str
    """With its port, if one was given."""
    path: str = field(repr=False)
    """With its query. Some makers put the password there, so it is not shown either."""
    user: str = ""
    password: str = field(default="", repr=False)
    verify_tls: bool = True

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def url(self) -> str:
        return f"{self}{self.path}"

    @property
    def url_with_login(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.user else ""
        return f"{self.scheme}://{login}{self.host}{self.path}"


@dataclass(frozen=True)
class Webcam:
    device: str
    """A number, or a path under /dev."""

    def __str__(self) -> str:
        return f"webcam {self.device}"


Source = NetworkCamera | Webcam | Path
"""A path is a recording: a video file, a photo or a folder of photos."""


class WrongPassword(SetupError):
    def __init__(self) -> None:
        super().__init__(
            "camera_password",
            "The camera rejected the user name or password. It will not be tried again, because "
            "cameras lock a client out after a few tries.",
        )


def refusal(status: int) -> SetupError | None:
    """The error for an HTTP or RTSP status after which another try could lock the account."""
    if status == 403:
        detail = "The camera forbids this user to watch, or has locked this client out for a while."
        return SetupError("camera_forbids", detail)
    return WrongPassword() if status == 401 else None


def parse(
    text: str,
    folder: Path = Path(),
    user: str | None = None,
    password: str | None = None,
    verify_tls: bool = True,
) -> Source:
    """`folder` is where a relative path starts. A login in the URL beats the one passed here."""
    text = text.strip()
    if "://" in text:
        return _network_camera(text, user or "", password or "", verify_tls)
    path = folder / Path(text).expanduser()
    if text and not text.startswith("/dev/") and path.exists():
        return path
    if _WEBCAM.fullmatch(text):
        return Webcam(text)
    shown = "The source" if re.search("[@=]|^$", text) else str(path)  # perhaps a mistyped URL
    raise _bad(
        f"{shown} is not a file, a folder, a webcam's number or a URL that begins with rtsp:// "
        "or http://."
    )


def _network_camera(text: str, user: str, password: str, verify_tls: bool) -> NetworkCamera:
    scheme, _, rest = text.partition("://")
    if scheme.lower() not in _SCHEMES:
        raise _bad("A camera's URL begins with rtsp://, rtsps://, http:// or https://.")
    # People paste passwords as they are, and a URL parser would end this one at its first # or ?.
    login, _, place = rest.rpartition("@")
    if "/" in login:
        raise _bad(
            "The URL has a / before its last @, so its host is unclear. Give the password on its "
            "own, or write an @ in the path as %40."
        )
    if login:
        named, colon, secret = login.partition(":")
        user, password = _as_meant(named), _as_meant(secret) if colon else password
    if password and not user:
        raise _bad("The camera has a password but no user name.")
    try:
        parts = urlsplit(f"//{place}", allow_fragments=False)
        usable = parts.hostname and parts.port != 0 and place.isprintable() and " " not in place
    except ValueError:
        usable = False
    if not usable:
        raise _bad("The camera's URL should read scheme://user:password@host:port/path.")
    path = place.removeprefix(parts.netloc)
    return NetworkCamera(scheme.lower(), parts.netloc, path, user, password, verify_tls)


def _as_meant(text: str) -> str:
    """Decoded if it is percent-encoding of printable text, and otherwise as it was typed."""
    try:
        decoded = unquote(text, errors="strict")
    except UnicodeDecodeError:
        return text
    return decoded if _ENCODED.fullmatch(text) and decoded.isprintable() else text


def _bad(detail: str) -> SetupError:
    return SetupError("bad_source", detail)
