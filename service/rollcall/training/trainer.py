"""The training loop: seeded, stopped early by validation, and resumable."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rollcall.arrays import Floats, Indices, Pixels
from rollcall.errors import Invalid
from rollcall.matching.faces import Enrolled
from rollcall.training.augmentation import random_view
from rollcall.training.batches import Batch, Sampler
from rollcall.training.cutouts import Cutout
from rollcall.training.history import Check, History
from rollcall.training.losses import Objective
from rollcall.training.network import Trainable
from rollcall.training.optimizers import Stepper
from rollcall.training.recipe import Recipe
from rollcall.training.vectors import DISTANT_PX, encode_all
from rollcall.training.verification import Trials
from rollcall.training.work import Work

_VALIDATION_BATCHES = 50
_VALIDATION_RATES = (1e-2, 1e-3, 1e-4)


@dataclass(frozen=True)
class Part:
    """Row by row, the photos of one part of the split."""

    people: Indices
    """Numbered from 0 without gaps."""
    days: Indices | None
    cutouts: list[Cutout]
    targets: Floats
    """Unit vectors that each photo is pulled toward."""


class Trainer:
    def __init__(
        self, model: Trainable, recipe: Recipe, train: Part, validation: Part, distant: list[Pixels]
    ) -> None:
        """`distant` holds a small view of each validation photo."""
        self._model, self._recipe, self._train, self._validation = model, recipe, train, validation
        self._views = [[cutout.crop() for cutout in validation.cutouts], distant]
        self._objective = Objective(recipe, Enrolled.of(train.people, train.targets).templates)
        self._objective.to(model.device)
        self._stepper = Stepper(
            [*model.encoder.parameters(), *self._objective.parameters()], recipe
        )
        self._history = History(
            device=f"{model.device}, {'bfloat16' if model.bfloat16 else 'float32'}"
        )
        self._start, self._best = model.weights(), dict[str, Tensor]()

    def run(self, state_path: Path, work: Work) -> History:
        """Leaves the model at its best check. A step depends only on the seed and its number."""
        if state_path.exists():
            self._restore(state_path)
            work.say(f"Resuming after step {len(self._history.steps)}.")
        else:
            self._check(work)
        history, recipe, sampler = self._history, self._recipe, self._sampler(self._train)
        with work.progress() as progress:
            task = progress.add_task("Training", total=recipe.steps, completed=len(history.steps))
            while len(history.steps) < recipe.steps and not history.stale(recipe.patience):
                started = time.monotonic()
                history.steps.append(self._step(sampler, len(history.steps)))
                history.seconds += time.monotonic() - started
                progress.advance(task)
                done = len(history.steps)
                if done % recipe.validate_every == 0 or done == recipe.steps:
                    self._check(work)
                    self._save(state_path)
        self._model.encoder.load_state_dict(self._best)
        return history

    def _sampler(self, part: Part) -> Sampler:
        recipe = self._recipe
        return Sampler(part.people, part.targets, recipe.people_per_batch, recipe.photos_per_person)

    def _step(self, sampler: Sampler, number: int) -> dict[str, float]:
        rng = np.random.default_rng([self._recipe.seed, number])
        torch.manual_seed(int(rng.integers(2**62)))  # for dropout
        batch = sampler.draw(rng)
        views = [
            random_view(self._train.cutouts[row], rng, distant=distant)
            for row, distant in zip(batch.rows, batch.distant, strict=True)
        ]
        self._model.encoder.train()
        vectors = functional.normalize(self._model.forward(np.stack(views)))
        if not vectors.isfinite().all():
            raise Invalid("diverged", f"Training diverged at step {number}. Lower --learning-rate.")
        loss, parts = self._loss(vectors, self._train, batch)
        self._stepper.step(loss, number)
        return parts

    def _loss(self, vectors: Tensor, part: Part, batch: Batch) -> tuple[Tensor, dict[str, float]]:
        given = (part.people[batch.rows], part.targets[batch.rows], batch.distant)
        people, targets, distant = (torch.tensor(each, device=self._model.device) for each in given)
        return self._objective.forward(vectors, people, targets, distant, known=part is self._train)

    def _check(self, work: Work) -> None:
        part, history = self._validation, self._history
        with self._model.blended(self._start, self._recipe.blend) as weights:
            sharp, distant = (encode_all(self._model, crops) for crops in self._views)
        sampler, rng, parts = self._sampler(part), np.random.default_rng(self._recipe.seed), []
        for batch in (sampler.draw(rng) for _ in range(_VALIDATION_BATCHES)):
            vectors = np.where(batch.distant[:, None], distant[batch.rows], sharp[batch.rows])
            parts.append(
                self._loss(torch.tensor(vectors, device=self._model.device), part, batch)[1]
            )
        trials = (Trials.of(sharp, probes, part.people, part.days) for probes in (sharp, distant))
        rates = [float(np.mean([each.accepted(at) for at in _VALIDATION_RATES])) for each in trials]
        history.checks.append(check := Check(len(history.steps), _means(parts), *rates))
        line = f"Step {check.step}: validation {check.sharp:.1%} sharp"
        line += f", {check.distant:.1%} at {DISTANT_PX} px"
        if history.steps:
            recent = _means(history.steps[-self._recipe.validate_every :])
            line += (
                f"; triplet loss {recent['triplet']:.3f}, {recent['active']:.0%} of triplets active"
            )
            if history.best is check:
                self._best = weights
        work.say(line)

    def _save(self, path: Path) -> None:
        state = {
            "encoder": self._model.encoder.state_dict(),
            "objective": self._objective.state_dict(),
            "optimizer": self._stepper.optimizer.state_dict(),
            "best": self._best,
            "history": asdict(self._history),
        }
        torch.save(state, partial := path.with_suffix(".partial"))
        partial.replace(path)

    def _restore(self, path: Path) -> None:
        state = torch.load(path, map_location=self._model.device, weights_only=True)
        self._model.encoder.load_state_dict(state["encoder"])
        self._objective.load_state_dict(state["objective"])
        self._stepper.optimizer.load_state_dict(state["optimizer"])
        checks = [Check(**each) for each in state["history"]["checks"]]
        self._best, self._history = state["best"], History(**state["history"] | {"checks": checks})


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}
