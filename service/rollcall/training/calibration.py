"""Giving a checkpoint thresholds of its own, from labelled people."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rollcall.access.context import Desk
from rollcall.db.school import Purpose
from rollcall.errors import Conflict, Invalid
from rollcall.recognition.manifest import read_manifest
from rollcall.training import catalog, encoders, evidence
from rollcall.training.corpus import read_folder, read_school
from rollcall.training.encoders import Encoder
from rollcall.training.evidence import Evidence, Verdict, Views
from rollcall.training.hygiene import find_duplicates, originals
from rollcall.training.scales import carry_over, measure_scale
from rollcall.training.splits import MIN_PEOPLE, with_pairs
from rollcall.training.vectors import Vectors, cutouts_of, distant_crops, encode_all
from rollcall.training.work import Work
from rollcall.vision.detector import Detector

_MIN_PEOPLE = 50  # With this many, a threshold is good to about 0.01.


def calibrate(
    desk: Desk, source: str, folder: Path | None, name: str | None, work: Work
) -> Encoder:
    """Store `source` as a new model, and compare it on the same people with the one that serves.

    No weight is fitted to them and the comparison uses no threshold, so they count as held out.
    """
    with desk.reading() as ctx:
        encoder = encoders.named(ctx.db, desk.settings, source)
        name = name or f"{encoder.name[:40]}-calibrated"
        catalog.require_new_name(ctx.db, name)
        rival = encoders.serving(ctx.db, desk.settings)
    networks = encoder.load(desk.settings)
    detector = Detector(networks)
    if folder:
        corpus = read_folder(folder, detector, work)
    else:
        with desk.reading() as ctx:
            corpus = read_school(ctx, Purpose.RECOGNITION)
    _require_people(len(np.unique(corpus.people)))
    vectors = Vectors.of(networks.encode, cutouts_of(corpus), work)
    rows = originals(len(corpus.samples), find_duplicates(corpus, vectors.enrolled))
    people, cutouts = corpus.people[rows], cutouts_of(corpus, rows)
    _require_people(count := len(np.unique(people)))
    distant = distant_crops(cutouts, detector, work)
    views = Views(vectors[rows], encode_all(networks.encode, distant))

    found = Evidence(Verdict.UNPROVEN, None, count, [], tuned=False)
    paired = len(with_pairs(people, None)) >= MIN_PEOPLE
    if paired and evidence.mislabelled(views.trials(people, None)[0].estimate()):
        raise Conflict("mislabelled", Verdict.MISLABELLED.meaning)
    earlier = encoder.evidence
    if earlier and (earlier.changes or earlier.verdict is Verdict.UNCHANGED):
        found = earlier  # New thresholds do not mend a network, nor undo its proof.
    elif encoder.thresholds and not earlier:
        found = replace(found, verdict=Verdict.UNCHANGED)
    elif paired and rival.thresholds and rival.sha256 != encoder.sha256:
        encode = rival.load(desk.settings).encode
        before = Views(Vectors.of(encode, cutouts, work), encode_all(encode, distant))
        changes = evidence.compare(before.trials(people, None), views.trials(people, None))
        found = Evidence(evidence.judge(changes), rival.name, count, changes, tuned=False)

    manifest = read_manifest()
    thresholds = carry_over(manifest.thresholds, manifest.scale, measure_scale(views, people))
    calibrated = replace(encoder, name=name, thresholds=thresholds, evidence=found)
    with desk.writing() as ctx:
        catalog.add(ctx, calibrated, "model.calibrate")
    return calibrated


def _require_people(count: int) -> None:
    if count < _MIN_PEOPLE:
        raise Invalid(
            "too_little_data",
            f"Calibration needs photos of at least {_MIN_PEOPLE} people, and there are {count}.",
        )
