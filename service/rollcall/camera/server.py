"""The Rollcall server as the client sees it: what it answers, and which failures will pass."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx
from pydantic import AwareDatetime, BaseModel, ValidationError

from rollcall.camera import transport
from rollcall.camera.config import Options
from rollcall.camera.shots import Shot, now
from rollcall.errors import Invalid, RollcallError, SetupError, Unavailable

_TIMEOUT_S = 60
_LONGEST_WAIT_S = 3600
_CLOCK_SKEW_S = 30
_MOST_FAULTS = 3  # A frame that breaks the server this often must not hold up the others.


class Face(BaseModel):
    """Names are left unread, so that they cannot reach a log."""

    box: tuple[float, float, float, float]
    reason: str | None = None


class Answer(BaseModel):
    session_id: int | None
    faces: list[Face]
    reason: str | None = None
    next_session_at: AwareDatetime | None = None

    @property
    def between_lessons(self) -> bool:
        return self.reason == "no_session"


class _Session(BaseModel):
    starts_at: AwareDatetime


class _Problem(BaseModel):
    code: str
    detail: str


class Outage(Unavailable):
    def __init__(self, detail: str, retry_after_s: float | None = None, status: int = 0) -> None:
        super().__init__("server_unavailable", detail)
        self.retry_after_s = retry_after_s
        self.is_fault = status == 500


_Reply = TypeVar("_Reply", bound=BaseModel)


class Server:
    """Raises `Outage` to try again, `Invalid` to drop the frame and `SetupError` to give up."""

    def __init__(self, options: Options) -> None:
        if not options.key:
            detail = "A key is needed: give --key, set ROLLCALL_KEY, or put key in the config file."
            raise SetupError("no_key", detail)
        self._url = str(options.url).rstrip("/")
        self._session = options.session
        self._takes_frames = True
        self.clock_trouble: str | None = None
        """What the last answer showed to be wrong with this computer's clock."""
        self._client = transport.client(_TIMEOUT_S)
        self._client.headers["Authorization"] = f"Bearer {options.key.get_secret_value()}"

    def close(self) -> None:
        self._client.close()

    def post(self, shot: Shot) -> Answer:
        try:
            answer = self._recognize(shot, captured_at=shot.at.isoformat())
        except Outage as outage:
            shot.server_faults += outage.is_fault
            # If the next frame fails too, the fault is the server's, and frames are held.
            if outage.is_fault and shot.server_faults >= _MOST_FAULTS and self._takes_frames:
                self._takes_frames = False
                raise Invalid("server_fault", outage.detail) from None
            raise
        self._takes_frames = True
        return answer

    def try_out(self, shot: Shot) -> Answer | None:
        """Record nothing. None if the key is good, but has no lesson on to look at."""
        try:
            return self._recognize(shot, record="false")
        except RollcallError as error:
            if error.code not in ("whole_school", "outside_session"):
                raise
            return None

    def session_start(self) -> datetime | None:
        """None unless a session is named and the key may read it, as a camera's may not."""
        if not self._session:
            return None
        try:
            return self._ask(_Session, "GET", f"/sessions/{self._session}").starts_at
        except SetupError as error:
            if error.facts["status"] != 403:
                raise
            return None

    def _recognize(self, shot: Shot, **query: str) -> Answer:
        if self._session:
            query["session_id"] = str(self._session)
        kind = {"Content-Type": "application/octet-stream"}
        return self._ask(
            Answer, "POST", "/recognize", params=query, content=shot.image, headers=kind
        )

    def _ask(self, schema: type[_Reply], method: str, path: str, **request: Any) -> _Reply:
        try:
            reply = self._client.request(method, self._url + path, **request)
        except httpx.HTTPError as error:
            reason = transport.reason(error)
            raise Outage(f"The server at {self._url} cannot be reached ({reason}).") from None
        self.clock_trouble = _clock_trouble(reply.headers.get("date", ""))
        if not reply.is_success:
            raise self._failure(reply)
        try:
            return schema.model_validate_json(reply.content)
        except ValidationError:
            raise Outage(f"What answers at {self._url} is not a Rollcall server.") from None

    def _failure(self, reply: httpx.Response) -> RollcallError:
        status, code, said = reply.status_code, "", f"{reply.reason_phrase}."
        with suppress(ValidationError):  # A proxy's errors are not problem details.
            problem = _Problem.model_validate_json(reply.content)
            code, said = problem.code, problem.detail
        detail = f"The server answered {status}: {said}"
        if code == "concurrent_change":
            return Outage(detail)
        # A proxy may say 404 while the server behind it restarts.
        if status in (401, 403) or (status == 404 and code) or (status == 409 and self._session):
            return SetupError(code or "refused", detail, status=status)
        if status in (400, 409, 413, 415, 422):
            return Invalid(code or "refused", detail)
        return Outage(detail, retry_after_s(reply.headers.get("retry-after", "")), status)


def retry_after_s(header: str) -> float | None:
    """Retry-After holds seconds or a date."""
    try:
        seconds = int(header) if header.isdecimal() else _seconds_until(header)
    except ValueError:
        return None
    return min(max(seconds, 0), _LONGEST_WAIT_S)


def _clock_trouble(server_date: str) -> str | None:
    try:
        behind_s = _seconds_until(server_date)
    except ValueError:
        return None
    if abs(behind_s) <= _CLOCK_SKEW_S:
        return None
    return (
        f"This computer's clock is {'behind' if behind_s > 0 else 'ahead of'} the server's, so "
        "frames get wrong times. Set both from a time server."
    )


def _seconds_until(http_date: str) -> float:
    moment = parsedate_to_datetime(http_date)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - now()).total_seconds()
