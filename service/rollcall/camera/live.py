"""Serving a live camera: one thread takes its frames and another delivers them."""

from contextlib import closing
from datetime import datetime, timedelta

from rollcall.camera.backlog import Backlog
from rollcall.camera.capture import Connector
from rollcall.camera.config import Camera
from rollcall.camera.freeze import FreezeWatch
from rollcall.camera.news import News
from rollcall.camera.pace import Backoff, Pace
from rollcall.camera.server import Answer, Outage, Server
from rollcall.camera.shots import Shot, now
from rollcall.camera.sources import NetworkCamera, Webcam
from rollcall.errors import Invalid, SetupError, Unavailable

# With the time to connect again, the server hears from a resting camera once a minute.
_LONGEST_REST = timedelta(seconds=45)
_LONGEST_STAGGER_S = 5
_FOR_GOOD = timedelta(days=30)


class Live:
    def __init__(self, camera: Camera, pace: Pace, phase: float) -> None:
        """`phase`, from 0 to 1, keeps cameras that wake together from posting together."""
        self._camera = camera
        self._pace = pace
        self._stagger = timedelta(seconds=phase * min(pace.interval_s, _LONGEST_STAGGER_S))
        self._backlog = Backlog(int(camera.options.backlog_mb * 2**20))
        self._news = News(camera.name)
        self._delivered_at: datetime | None = None
        self._faces = 0
        self._over_at: datetime | None = None
        self._clock_news = News(camera.name)

    def capture(self, source: NetworkCamera | Webcam, connector: Connector) -> None:
        news, backoff, watch = News(self._camera.name), Backoff(), FreezeWatch()
        self._pace.sleep(self._stagger.total_seconds())
        with closing(self._backlog):
            while self._pace.wake():
                try:
                    with closing(connector.shots(source, self._pace)) as shots:
                        for count, shot in enumerate(shots):
                            watch.require_live(shot, self._faces)
                            news.tell(f"Receiving {shot.origin}.")
                            self._backlog.add(shot)
                            if count:  # A camera that drops out after each frame is not well yet.
                                backoff.reset()
                    backoff.reset()
                except Unavailable as error:
                    news.warn(f"{error} Trying again.")
                    self._pace.sleep(backoff.next_s())

    def deliver(self, server: Server) -> None:
        backoff = Backoff()
        try:
            while not self._pace.stopped and (shot := self._backlog.next()):
                try:
                    if not self._over_at or shot.at < self._over_at:
                        self._heed(shot, server.post(shot))
                except Outage as outage:
                    self._news.warn(f"{outage} Holding frames until it takes them.")
                    self._pace.sleep(backoff.next_s(outage.retry_after_s))
                    continue
                except Invalid as error:
                    self._refused(shot, error)
                self._backlog.remove(shot)
                backoff.reset()
                if server.clock_trouble:
                    self._clock_news.warn(server.clock_trouble)
            if self._over_at:
                self._finish()
        finally:
            self._pace.stop()
            if len(self._backlog) > 1:
                self._news.warn(f"{len(self._backlog)} frames were not delivered.")

    def _heed(self, shot: Shot, answer: Answer) -> None:
        if answer.between_lessons:
            # Counted from the frame's own time, so that one from the backlog causes no rest.
            until = shot.at + _LONGEST_REST
            if answer.next_session_at:
                until = min(until, answer.next_session_at + self._stagger)
            self._pace.rest((until - now()).total_seconds())
        if self._is_newest(shot):
            self._delivered_at, self._faces = shot.at, len(answer.faces)
            self._news.tell(_state(answer))

    def _refused(self, shot: Shot, error: Invalid) -> None:
        if not (error.code == "outside_session" and self._camera.options.session):
            self._news.warn(f"A frame was dropped. {error}")
        elif self._is_newest(shot) and not self._over_at:
            self._over_at = shot.at  # What an outage held back may still lie in the session.
            self._pace.rest(_FOR_GOOD.total_seconds())
            self._backlog.close()

    def _finish(self) -> None:
        if not self._delivered_at:
            detail = f"Session {self._camera.options.session} is not on now."
            raise SetupError("outside_session", detail)
        self._news.tell("The session is over.")

    def _is_newest(self, shot: Shot) -> bool:
        return not self._delivered_at or shot.at >= self._delivered_at


def _state(answer: Answer) -> str:
    if not answer.between_lessons:
        return f"Sending frames to session {answer.session_id}."
    if not answer.next_session_at:
        return "Resting. No lesson is planned for this key."
    return f"Resting until the lesson at {answer.next_session_at.astimezone():%Y-%m-%d %H:%M}."
