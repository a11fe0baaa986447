"""The parts that need no network: thinning, frozen pictures and waits."""

import random
from datetime import timedelta
from email.utils import format_datetime
from itertools import pairwise

import numpy as np
import pytest

from rollcall.camera.backlog import Backlog
from rollcall.camera.freeze import FreezeWatch
from rollcall.camera.pace import Backoff, Cadence
from rollcall.camera.server import retry_after_s
from rollcall.camera.shots import Shot, now
from rollcall.errors import Unavailable
from rollcall.vision.images import encode_jpeg
from tests.camera.pictures import jpeg, numbered

BEGIN = now()


def shot(second, image=b"0123456789"):
    return Shot(image, BEGIN + timedelta(seconds=second))


def delivered(most_bytes, seconds):
    backlog, order = Backlog(most_bytes), []
    for second in seconds:
        backlog.add(shot(second))
    backlog.close()
    while held := backlog.next():
        order.append((held.at - BEGIN).total_seconds())
        backlog.remove(held)
    return order


def test_the_newest_frame_goes_first_and_the_rest_in_order():
    assert delivered(1000, [0, 5, 10, 15]) == [15, 0, 5, 10]


def test_a_full_backlog_still_spans_the_whole_outage():
    kept = sorted(delivered(200, range(0, 3601, 5)))
    assert (len(kept), kept[0], kept[-1]) == (20, 0, 3600)
    assert max(later - earlier for earlier, later in pairwise(kept)) <= 2 * 3600 / 19


def test_a_backlog_is_bounded_in_count_and_age_and_always_holds_the_newest():
    assert len(delivered(10**9, range(500))) == 120
    assert delivered(1000, [0, 50_000, 90_000]) == [90_000, 50_000]
    assert delivered(0, [0, 5, 10]) == [10]


def test_a_picture_is_frozen_after_a_minute_even_if_its_file_differs():
    watch = FreezeWatch()
    watch.require_live(shot(0, jpeg(1)))
    watch.require_live(shot(55, jpeg(1)))
    with pytest.raises(Unavailable, match="frozen"):
        watch.require_live(shot(60, jpeg(1) + b"a time stamp"))
    watch.require_live(shot(65, jpeg(2)))


@pytest.mark.parametrize(
    ("pictures", "faces", "first_frozen"),
    [(3, 0, 12), (40, 0, None), (40, 2, None), (40, 3, 12)],
)
def test_a_picture_that_only_flickers_is_frozen_if_it_repeats_or_holds_a_crowd(
    pictures, faces, first_frozen
):
    watch, frozen = FreezeWatch(), []
    for number in range(40):
        noise = np.random.default_rng(number % pictures).integers(0, 3, numbered(1).shape, np.uint8)
        try:
            watch.require_live(shot(5 * number, encode_jpeg(numbered(1) + noise, 90)), faces)
        except Unavailable:
            frozen.append(number)
    assert frozen == list(range(first_frozen or 40, 40))
    watch.require_live(shot(200, jpeg(2)), faces)


def test_a_dark_room_is_not_frozen_but_what_follows_it_can_be():
    watch, dark = FreezeWatch(), encode_jpeg(np.zeros((90, 160, 3), np.uint8), 90)
    for taken in (shot(0, dark), shot(600, dark), shot(605, jpeg(1))):
        watch.require_live(taken)
    with pytest.raises(Unavailable, match="frozen"):
        watch.require_live(shot(700, jpeg(1)))


def test_backoff_doubles_up_to_a_limit_and_yields_to_retry_after():
    backoff = Backoff(random.Random(1))
    for most_s in (1, 2, 4, 8, 16, 30, 30):
        assert 0.7 * most_s <= backoff.next_s() <= most_s
    assert 90 < backoff.next_s(90) <= 91
    backoff.reset()
    assert backoff.next_s() <= 1


def test_a_late_frame_neither_shifts_the_cadence_nor_causes_a_burst():
    cadence, due = Cadence(5), []
    for now_s in (0, 6, 14.5, 100):
        cadence.taken(now_s)
        due.append(cadence.due_s)
    assert due == [5, 10, 17, 105]


def test_retry_after_is_seconds_or_a_date():
    assert [retry_after_s(text) for text in ("7", "", "soon", "-1")] == [7, None, None, None]
    assert 500 < retry_after_s(format_datetime(now() + timedelta(minutes=10), usegmt=True)) <= 600
