"""Tests that load torch. `test_torch.py` runs them in a process without faiss."""

import io
import sys

import numpy as np
import pytest
import torch
from rich.console import Console

from benchmarks import sources
from rollcall.arrays import unit
from rollcall.training import run
from rollcall.training.cutouts import Cutout
from rollcall.training.losses import Triplets
from rollcall.training.network import Trainable
from rollcall.training.optimizers import Stepper, scheduled
from rollcall.training.recipe import Mining, Optimizer, Recipe, Schedule, Stage
from rollcall.training.trainer import Part, Trainer
from rollcall.training.work import Work
from rollcall.vision import graphs, samples

VIEWS = samples.fixed_views(160)[::2]
WORK = Work(1, Console(file=io.StringIO()))


@pytest.fixture(scope="module")
def projection():
    return graphs.principal_projection(graphs.load_checkpoint(sources.weights()))


def served(path, projection):
    with torch.no_grad():
        return graphs.Encoder(graphs.load_checkpoint(path), projection)(torch.tensor(VIEWS)).numpy()


def test_training_loads_no_faiss():
    assert run.__name__ in sys.modules and "faiss" not in sys.modules


def test_mining_by_hand():
    angles = torch.deg2rad(torch.tensor([0.0, 60, 90, 180]))
    vectors, people = torch.stack([angles.cos(), angles.sin()], 1), torch.tensor([0, 0, 1, 1])
    # Positive and hardest negative of each: 0.5 and 0, 0.5 and 0.866, 0 and 0.866, 0 and -0.5.
    loss, active = Triplets(Mining.BATCH_HARD, 0.2)(vectors, people)
    assert (loss.item(), active) == pytest.approx(((0.566 + 1.066) / 4, 0.5), abs=1e-3)
    # Of eight triplets, two have a negative that is farther than the positive by under 0.6.
    vectors[2] = torch.tensor([1e-4, 1])
    loss, active = Triplets(Mining.SEMI_HARD, 0.6)(vectors, people)
    assert (loss.item(), active) == pytest.approx((0.1, 2 / 8), abs=1e-3)


@pytest.mark.parametrize("optimizer", Optimizer)
def test_each_tensor_moves_in_proportion_to_its_size(optimizer):
    small, large = (torch.full((3,), size, requires_grad=True) for size in (0.01, 10.0))
    recipe = Recipe(optimizer=optimizer, schedule=Schedule.CONSTANT, learning_rate=0.01)
    Stepper([small, large], recipe).step(small.sum() + large.sum(), 100)
    assert small[0].item() < 0.00995
    assert (small / 0.01).tolist() == pytest.approx((large / 10).tolist())


def test_schedules_and_weight_decay():
    assert [scheduled(Recipe(steps=200, schedule=at), 150) for at in Schedule] == pytest.approx(
        [0.25, 0.1464, 1], abs=1e-4
    )
    weight = torch.ones(1, requires_grad=True)
    recipe = Recipe(schedule=Schedule.CONSTANT, learning_rate=0.1, weight_decay=0.5)
    Stepper([weight], recipe).step(0 * weight.sum(), 100)
    assert weight.item() == pytest.approx(0.95)


def test_a_checkpoint_trains_alike_however_its_batch_norms_were_saved(projection, tmp_path):
    network = graphs.load_checkpoint(sources.weights())
    for block in (each for each in network.modules() if hasattr(each, "bn")):
        block.conv.weight.data *= 3
        block.bn.running_mean *= 3
        block.bn.running_var.add_(block.bn.eps).mul_(9).sub_(block.bn.eps)
        block.bn.running_mean += 0.5
        block.bn.bias.data += (
            0.5 * block.bn.weight.data / (block.bn.running_var + block.bn.eps).sqrt()
        )
    torch.save(network.state_dict(), other := tmp_path / "other.pt")
    models = [Trainable(path, projection, (), 0) for path in (sources.weights(), other)]
    for ours, theirs in zip(*(model.encoder.parameters() for model in models), strict=True):
        assert torch.allclose(ours, theirs, rtol=1e-3, atol=1e-4)

    models[1].subtract(shift := np.full(128, 0.3, np.float32))
    models[1].export(exported := tmp_path / "exported.pt")
    wanted = unit(served(sources.weights(), projection) - shift)
    assert (unit(served(exported, projection)) * wanted).sum(axis=1).min() > 0.9999
    for bfloat16 in {False, models[1].bfloat16}:
        models[1].bfloat16 = bfloat16
        assert (unit(models[1](VIEWS)) * wanted).sum(axis=1).min() > 0.999


def test_a_blend_lies_between_the_weights_and_leaves_them_as_they_were(projection):
    model = Trainable(sources.weights(), projection, (), 0)
    model.bfloat16 = False
    start, first = model.weights(), model(VIEWS)
    model.subtract(np.full(128, 2, np.float32))
    with model.blended(start, 0.75) as blend:
        assert model(VIEWS) == pytest.approx(first - 1.5, abs=1e-4)
    assert model(VIEWS) == pytest.approx(first - 2, abs=1e-4)
    assert (start["head.bias"] - blend["head.bias"]).tolist() == pytest.approx([1.5] * 128)


def test_a_resumed_run_ends_where_an_unbroken_one_does(projection, tmp_path, monkeypatch):
    geometry = [78, 64, 171, 187, 103, 112, 147, 112, 125, 138, 106, 160, 144, 160]
    photos = [each for person in sources.people(sources.lfw(), 2)[:3] for each in person[:2]]
    cutouts = [Cutout.stored(photo.read_bytes(), geometry) for photo in photos]
    crops, frozen = [cutout.crop() for cutout in cutouts], (Stage.STEM, Stage.REPEAT_1)
    recipe = Recipe(steps=4, validate_every=2, people_per_batch=2, dropout=0.2, freeze=frozen)

    def train(state):
        model = Trainable(sources.weights(), projection, recipe.freeze, recipe.dropout)
        part = Part(np.arange(3).repeat(2), None, cutouts, unit(model(np.stack(crops))))
        history = Trainer(model, recipe, part, part, crops).run(tmp_path / state, WORK)
        return history, model.encoder.trunk

    def step_until_the_fourth(self, loss, number, step=Stepper.step):
        if number == 3:
            raise KeyboardInterrupt
        step(self, loss, number)

    whole, wanted = train("whole.pt")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Stepper, "step", step_until_the_fourth)
        train("broken.pt")
    resumed, got = train("broken.pt")

    assert "Resuming after step 2" in WORK.console.file.getvalue()
    assert resumed.steps == whole.steps and resumed.checks == whole.checks
    assert all(map(torch.equal, got.parameters(), wanted.parameters()))
    start = Trainable(sources.weights(), projection, (), 0).encoder.trunk
    assert all(map(torch.equal, got[:8].parameters(), start[:8].parameters()))
    assert not any(map(torch.equal, got[8].parameters(), start[8].parameters()))


def test_only_a_real_common_part_is_removed():
    noise = np.random.default_rng(0).normal(size=(50, 128)).astype(np.float32)
    people = np.arange(50)
    assert np.linalg.norm(run.common_part(noise, people)) < np.linalg.norm(noise.mean(axis=0)) / 3
    assert run.common_part(noise + 1, people).mean() == pytest.approx(1, abs=0.06)
