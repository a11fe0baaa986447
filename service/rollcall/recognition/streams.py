"""The streams that one process is following."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rollcall.recognition.stream import Stream

_MAX_STREAMS = 600  # about 2 MB each, for a class of 40
_IDLE_S = 600


@dataclass
class _Entry:
    used_at: float = 0
    stream: Stream = field(default_factory=Stream)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Streams:
    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[int, int], _Entry] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, session_pk: int, actor_pk: int) -> Iterator[Stream]:
        """One key's stream of one session, for one frame at a time."""
        with self._lock:
            entry = self._entries.pop((session_pk, actor_pk), None) or _Entry()
            entry.used_at = time.monotonic()
            self._entries[session_pk, actor_pk] = entry
        self.expire()
        with entry.lock:
            yield entry.stream

    def expire(self) -> None:
        with self._lock:
            while self._entries and (
                len(self._entries) > _MAX_STREAMS
                or next(iter(self._entries.values())).used_at < time.monotonic() - _IDLE_S
            ):
                self._entries.popitem(last=False)
