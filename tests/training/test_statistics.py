import numpy as np
import pytest

from rollcall.arrays import unit
from rollcall.errors import Invalid
from rollcall.training.estimates import Estimate, rate
from rollcall.training.evaluation.detection import match
from rollcall.training.evaluation.pairs import cross_validated
from rollcall.training.evidence import Change, Verdict, judge
from rollcall.training.history import Check, History
from rollcall.training.verification import Trials


def on_circle(*degrees):
    return np.array([[np.cos(at), np.sin(at)] for at in np.radians(degrees)], np.float32)


def crowd(seed, noise):
    rng = np.random.default_rng(seed)
    people = np.arange(150).repeat(3)
    faces, jitter = rng.normal(size=(150, 32))[people], rng.normal(size=(450, 32))
    vectors = unit((faces + noise * jitter).astype(np.float32))
    return Trials.of(vectors, vectors, people, None)


def test_independent_trials_get_wilsons_interval():
    found = rate(np.arange(10) < 8, np.arange(10))
    assert (found.value, found.low, found.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)


def test_repeating_the_same_people_does_not_narrow_the_interval():
    for hits in (np.arange(10) < 8, np.ones(10, bool)):
        once, often = rate(hits, np.arange(10)), rate(hits.repeat(50), np.arange(10).repeat(50))
        assert often.low == pytest.approx(once.low)


def test_true_accepts_by_hand():
    # Genuine pairs are 10 and 50 degrees apart; impostors 30, 40, 80 and 90.
    vectors = on_circle(0, 10, 40, 90)
    trials = Trials.of(vectors, vectors, np.array([0, 0, 1, 1]), None)
    assert [trials.accepted(at) for at in (0.1, 0.3, 0.5)] == [0.5, 0.5, 1]
    assert trials.threshold(0.3) == pytest.approx(np.cos(np.radians(40)))
    assert trials.threshold(0.3, np.ones(2)) == trials.threshold(0.3)


def test_probes_can_be_kept_to_later_days():
    gallery, probes = on_circle(0, 20, 45, 170, 180), on_circle(1, 22, 48, 170, 180)
    people = np.array([0, 0, 0, 1, 1])
    trials = Trials.of(gallery, probes, people, np.array([5, 5, 6, 0, 9]))
    assert np.degrees(np.arccos(trials.genuine)) == pytest.approx([48, 28], abs=0.01)
    with pytest.raises(Invalid, match="different known days"):
        Trials.of(gallery, probes, people, np.zeros(5, np.intp))


def test_a_paired_interval_sees_a_gain_that_separate_ones_hide():
    before, after = crowd(0, noise=0.9), crowd(0, noise=0.87)
    assert after.estimate().low < before.estimate().high
    assert after.gain_over(before).low > 0
    assert before.gain_over(before) == Estimate(0, 0, 0)


def test_a_few_people_prove_neither_a_gain_nor_perfection():
    people = np.arange(15).repeat(2)
    gallery = np.eye(15, dtype=np.float32)[people]
    perfect = Trials.of(gallery, gallery, people, None)
    assert (perfect.estimate().low, perfect.estimate().high) == pytest.approx((0.796, 1), abs=1e-3)
    for missed, proven in ((1, False), (2, False), (8, True)):
        probes = gallery * (people >= missed)[:, None]
        assert (perfect.gain_over(Trials.of(gallery, probes, people, None)).low > 0) == proven


def test_intervals_usually_hold_the_true_rate():
    estimates = [crowd(seed, noise=0.9).estimate() for seed in range(30)]
    truth = np.mean([each.value for each in estimates])
    assert sum(each.low <= truth <= each.high for each in estimates) >= 26
    assert max(each.high - each.low for each in estimates) < 0.2


def test_a_fold_never_chooses_its_own_threshold():
    scores, same = np.array([0.9, 0.7, 0.4, 0.2]), np.array([True, False, True, False])
    assert cross_validated(scores, same, [0, 0, 1, 1]).tolist() == [True, False, False, True]


def test_a_box_is_matched_once_and_only_at_half_overlap():
    truth = np.array([[0, 0, 10, 10], [20, 0, 30, 10]], np.float32)
    found = np.array([[0, 0, 10, 8], [0, 0, 10, 10], [20, 0, 24, 10]], np.float32)
    overlaps, real = match(found, truth)
    assert overlaps == pytest.approx([0.8, 0])
    assert real.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("level", "sharp", "distant", "verdict"),
    [
        (0.9, (-0.003, -0.008, 0.002), (0.05, 0.03, 0.07), Verdict.BETTER),
        (0.9, (0, -0.01, 0.01), (0.02, -0.01, 0.05), Verdict.UNPROVEN),
        (0.9, (-0.03, -0.07, 0.01), (0.05, 0.03, 0.07), Verdict.UNPROVEN),
        (0.9, (-0.03, -0.04, -0.02), (0.05, 0.03, 0.07), Verdict.WORSE),
        (0.9, (0, -0.01, 0.01), (-0.005, -0.009, -0.001), Verdict.WORSE),
        (0.02, (0.01, 0.005, 0.02), (0.01, 0.005, 0.02), Verdict.MISLABELLED),
    ],
)
def test_verdicts(level, sharp, distant, verdict):
    flat = Estimate(level, level, level)
    assert judge([Change("", flat, flat, Estimate(*gain)) for gain in (sharp, distant)]) is verdict


def test_early_stopping_counts_from_the_best_check():
    merits = [0.9, 0.5, 0.7, 0.6, 0.65]
    history = History(checks=[Check(step, {}, merit, 0) for step, merit in enumerate(merits)])
    assert history.best.step == 2
    assert history.stale(patience=2)
    assert not history.stale(patience=3)
