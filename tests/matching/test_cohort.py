import numpy as np
import pytest

from rollcall.arrays import unit
from rollcall.matching.cohort import NOBODY, Cohort
from rollcall.matching.faces import Enrolled


def cohort_of(vectors):
    return Cohort(Enrolled.of(np.arange(len(vectors)), vectors), default_crowding=-1)


def people(count, seed):
    return unit(np.random.default_rng(seed).standard_normal((count, 32), np.float32))


def crowding(cohort, probes, left_out=NOBODY):
    return cohort.crowding(probes, np.full((len(probes), 1), left_out))[:, 0]


@pytest.mark.parametrize("size", [100, 400, 1000, 3000])
def test_crowding_keeps_one_scale_at_any_size_of_school(size):
    strangers = people(500, seed=0)
    highest_tenth = np.sort(strangers @ people(2000, seed=1).T)[:, -200:].mean()
    measured = crowding(cohort_of(people(size, seed=size)), strangers)
    assert measured.mean() == pytest.approx(highest_tenth, abs=0.01)


def test_a_few_look_alikes_count_even_among_many_and_ones_own_photo_does_not():
    school, probe = people(1000, seed=2), people(1, seed=3)
    usual = crowding(cohort_of(school), probe)
    school[-1] = probe
    assert crowding(cohort_of(school), probe, left_out=999) == pytest.approx(usual, abs=0.005)
    school[-3:] = probe
    assert crowding(cohort_of(school), probe, left_out=999) > usual + 0.1
