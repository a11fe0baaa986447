"""One fine-tuning run, from photos to a stored model with its evidence. This imports torch."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from filelock import Timeout

from rollcall.access.context import Desk
from rollcall.arrays import Floats, Indices
from rollcall.db.school import Purpose
from rollcall.errors import Conflict, Invalid
from rollcall.school import training_runs
from rollcall.training import catalog, encoders, evidence, report
from rollcall.training.corpus import read_folder, read_school
from rollcall.training.dataset import Dataset
from rollcall.training.documents import show
from rollcall.training.encoders import Encoder
from rollcall.training.evidence import Evidence, Verdict, Views
from rollcall.training.history import History
from rollcall.training.network import Trainable, is_quick
from rollcall.training.recipe import SLOW_CPU_STEPS, Recipe, Stage
from rollcall.training.scales import carry_over, measure_scale
from rollcall.training.trainer import Part, Trainer
from rollcall.training.vectors import Vectors, cutouts_of, distant_crops, encode_all
from rollcall.training.work import Work
from rollcall.vision.detector import Detector
from rollcall.vision.networks import Networks


def train(
    desk: Desk, recipe: Recipe, folder: Path | None, start: str | None, name: str | None, work: Work
) -> tuple[Encoder, Path]:
    """The stored model and its run's folder. The same call again resumes an interrupted run."""
    if set(recipe.freeze) == set(Stage):
        raise Invalid("all_frozen", "Every stage is frozen, so there is nothing to train.")
    if "steps" not in recipe.model_fields_set and not is_quick():
        recipe = recipe.model_copy(update={"steps": SLOW_CPU_STEPS})
    torch.set_num_threads(desk.settings.cores)
    base = _starting_model(desk, start, name)
    networks = base.load(desk.settings)
    if folder:
        corpus = read_folder(folder, Detector(networks), work)
    else:
        with desk.reading() as ctx:
            corpus = read_school(ctx, Purpose.TRAINING)
    data = Dataset.of(corpus, networks.encode, recipe, work)
    show(work.console, report.data_sections(data))

    plan = json.dumps({"start": base.sha256, "data": data.digest, **recipe.model_dump()}, indent=1)
    name = name or f"tuned-{hashlib.sha256(plan.encode()).hexdigest()[:8]}"
    with desk.reading() as ctx:
        catalog.require_new_name(ctx.db, name)
    out = training_runs.run_folder(desk.settings, name)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with training_runs.lock_of(out):
            _open(out, plan, data)
            return _Run(desk, recipe, base, networks, data, work).finish(name, out), out
    except Timeout:
        raise Conflict("run_in_progress", f"Another process is training {name}.") from None


@dataclass(frozen=True)
class _Run:
    desk: Desk
    recipe: Recipe
    base: Encoder
    networks: Networks
    data: Dataset
    work: Work

    def finish(self, name: str, out: Path) -> Encoder:
        history = self._fit(out)
        tuned = encoders.from_file(self.desk.settings, out / "model.pt")
        served, split = tuned.load(self.desk.settings), self.data.split

        people = self.data.labels(split.validation)[0]
        scales = [measure_scale(each, people) for each in self._views(split.validation, served)]
        assert self.base.thresholds
        thresholds = carry_over(self.base.thresholds, *scales)

        labels = self.data.labels(split.test)
        before, after = (each.trials(*labels) for each in self._views(split.test, served))
        changes, count = evidence.compare(before, after), len(self.data.persons(split.test))
        found = Evidence(evidence.judge(changes), self.base.name, count, changes, tuned=True)

        students = self.data.corpus.student_pks
        # Validation chose the checkpoint and its thresholds, so those students shaped it too.
        used = self.data.persons(np.concatenate([split.train, split.validation]))
        trainees = [students[person] for person in used if person in students]
        tuned = replace(
            tuned, name=name, thresholds=thresholds, evidence=found, trainee_pks=trainees
        )
        report.write(out, tuned, self.base, self.recipe, self.data, history, before, after)
        try:
            with self.desk.writing() as ctx:
                catalog.require_consent(ctx, trainees)
                catalog.add(ctx, tuned, "model.train")
        except Conflict as error:
            if error.code == "consent_withdrawn":
                catalog.remove_files(self.desk.settings, name, tuned.sha256)
            raise
        (out / "state.pt").unlink()
        training_runs.give_back(out)
        return tuned

    def _fit(self, out: Path) -> History:
        recipe, data = self.recipe, self.data
        model = Trainable(self.base.path, self.base.projection, recipe.freeze, recipe.dropout)
        train_people = data.labels(data.split.train)[0]
        center = common_part(data.vectors[data.split.train].plain, train_people)
        center *= Stage.HEAD not in recipe.freeze
        model.subtract(center)

        def part(rows: Indices) -> Part:
            targets = Vectors(
                data.vectors[rows].plain - center, data.vectors[rows].mirrored - center
            )
            return Part(*data.labels(rows), cutouts_of(data.corpus, rows), targets.enrolled)

        validation = part(data.split.validation)
        distant = distant_crops(validation.cutouts, Detector(self.networks), self.work)
        trainer = Trainer(model, recipe, part(data.split.train), validation, distant)
        history = trainer.run(out / "state.pt", self.work)
        model.export(out / "model.pt")
        return history

    def _views(self, rows: Indices, served: Networks) -> tuple[Views, Views]:
        """Before and after, each as a server would run it."""
        cutouts = cutouts_of(self.data.corpus, rows)
        distant = distant_crops(cutouts, Detector(self.networks), self.work)
        return (
            Views(self.data.vectors[rows], encode_all(self.networks.encode, distant)),
            Views(
                Vectors.of(served.encode, cutouts, self.work), encode_all(served.encode, distant)
            ),
        )


def common_part(vectors: Floats, people: Indices) -> Floats:
    """What these people's vectors share, shrunk by the part of it that is chance.

    The encoder's last batch norm centered the faces it was trained on. These are others, and what
    they share adds to every cosine while it tells nobody apart.
    """
    means = np.stack([vectors[people == person].mean(axis=0) for person in np.unique(people)])
    center = means.mean(axis=0)
    chance = means.var(axis=0, ddof=1).sum() / len(means)
    return np.asarray(center * max(0, 1 - chance / (center @ center)), np.float32)


def _starting_model(desk: Desk, start: str | None, name: str | None) -> Encoder:
    with desk.reading() as ctx:
        if name is not None:
            catalog.require_new_name(ctx.db, name)
        settings = desk.settings
        base = encoders.named(ctx.db, settings, start) if start else encoders.configured(settings)
    if not base.thresholds:
        detail = f"{base.name} has no thresholds. Calibrate it, and give the result as --start."
        raise Invalid("uncalibrated_weights", detail)
    if base.evidence and base.evidence.tuned:
        detail = (
            f"{base.name} is already tuned, perhaps on this run's test people. Start from another."
        )
        raise Invalid("already_tuned", detail)
    if base.evidence and base.evidence.verdict is Verdict.WORSE:
        detail = f"{base.name} is worse than {base.evidence.compared_with}. Start from another."
        raise Invalid("model_worse", detail)
    return base


def _open(out: Path, plan: str, data: Dataset) -> None:
    path = out / "plan.json"
    if (out / "state.pt").exists() and path.read_text() != plan:
        raise Conflict(
            "other_run",
            f"{out} holds an unfinished run with other photos or options. Repeat its command to "
            "resume it, or give another --name.",
        )
    path.write_text(plan)
    if data.corpus.student_pks:
        training_runs.borrow(out, (sample.digest for sample in data.corpus.samples))
    (out / "split.json").write_text(
        json.dumps(data.to_json(), indent=1, ensure_ascii=False), "utf-8"
    )
