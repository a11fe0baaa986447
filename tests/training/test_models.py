"""Real steps of training, and what may then be done with the result."""

import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console
from sqlalchemy import func, select, update

from rollcall.db.recognition import Model, Photo, State, Trainee, Vector
from rollcall.db.school import Student
from rollcall.errors import Conflict, NotFound
from rollcall.recognition import registry
from rollcall.recognition.manifest import read_manifest
from rollcall.recognition.recognizer import Recognizer
from rollcall.school import training_runs
from rollcall.training import calibration, catalog, encoders
from rollcall.training.evidence import Evidence, Verdict
from rollcall.training.work import Work
from tests.school import ok

WORK = Work(2, Console(file=io.StringIO()))
FEW_STEPS = ("--steps", 3, "--people-per-batch", 4)
DAMAGE = """
import sys, torch
state = torch.load(sys.argv[1], weights_only=True)
for key in state:
    if key.startswith(("repeat_2", "repeat_3")) and ".conv2d." in key:
        state[key] = state[key] * 0.3
torch.save(state, sys.argv[2])
"""


def active(desk):
    with desk.reading() as ctx:
        return ctx.db.scalar(select(Model.name).join(State, State.model_pk == Model.id))


def vectors(desk, name):
    with desk.reading() as ctx:
        query = select(Vector.vector).join(Model).where(Model.name == name)
        return ctx.db.scalars(query.order_by(Vector.photo_pk)).all()


def test_train_on_students_activate_and_roll_back(
    rollcall, school, client, desk, recognizer, album, monkeypatch
):
    data = desk.settings.data_dir
    for number, person in enumerate(sorted(album.iterdir())):
        photos = [photo.read_bytes() for photo in sorted(person.iterdir())]
        if school.send_photos(f"P{number}", *photos, override=True).is_success and number:
            ok(client.put(f"/students/P{number}/consents/training", json={"given_by": "guardian"}))
    school.enroll(5, 7)
    frame = school.faces.room(5, 7, 9)
    assert school.names(frame, record=False) == ["S5", "S7", None]

    rollcall(data, "train", "--enrolled", "--name", "ours", *FEW_STEPS)
    run = data / "runs" / "ours"
    split = json.loads((run / "split.json").read_text())
    assert (run / "report.html").read_text().count("<img") == 8
    assert "Verdict: unproven" in (run / "card.md").read_text()
    with desk.reading() as ctx:
        trainees = dict(ctx.db.execute(select(Student.id, Student.student_id).join(Trainee)).all())
    assert {f"student-{pk}" for pk in trainees} == {*split["train"], *split["validation"]}
    assert not {"P0", "S5", "S7"} & set(trainees.values())
    assert "--unproven" in rollcall(data, "models", "activate", "ours", fails=True).stderr

    def embed_fifty(*arguments, embed=registry.embed_cutout, turns=iter(range(50))):  # noqa: B008
        if next(turns, None) is None:
            raise KeyboardInterrupt
        return embed(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(registry, "_BATCH", 20)
        patch.setattr(registry, "embed_cutout", embed_fifty)
        catalog.activate(desk, "ours", WORK, unproven=True)
    assert (active(desk), len(vectors(desk, "ours"))) == ("casia-webface", 40)
    school.enroll(6)

    rollcall(data, "models", "activate", "ours", "--unproven")
    old, new = vectors(desk, "casia-webface"), vectors(desk, "ours")
    assert len(old) == len(new) and not set(old) & set(new)
    assert school.names(frame, record=False) == ["S5", "S7", None]
    restarted = desk.settings.model_copy(update={"weights": data / "gone.pt"})
    registry.ensure_model(desk.database, restarted, desk.clock())
    with desk.reading() as ctx:
        for worker in (recognizer, Recognizer(restarted)):
            assert ctx.db.get_one(Model, worker.current(ctx.db).model_pk).name == "ours"
    assert ["ours"] in ok(client.delete(f"/students/{min(trainees.values())}")).values()
    assert ["ours"] not in ok(client.delete("/students/P0")).values()
    assert run.exists()
    with pytest.raises(Conflict, match="withdrew consent"), desk.writing() as ctx:
        catalog.require_consent(ctx, list(trainees))
    with pytest.raises(Conflict, match="is active"):
        catalog.delete(desk, "ours")
    school.enroll(9)

    assert "casia-webface is active" in rollcall(data, "models", "rollback").stdout
    assert school.names(frame, record=False) == ["S5", "S7", "S9"]
    assert "unproven" in rollcall(data, "models", "list").stdout
    log = client.get("/audit").text
    assert all(f"model.{action}" in log for action in ("train", "activate", "rollback"))
    catalog.delete(desk, "ours")
    assert not run.exists() and not vectors(desk, "ours")


def test_a_run_on_shuffled_labels_is_refused(rollcall, desk, album, tmp_path):
    photos = sorted(album.glob("*/*.jpg"))
    for photo, place in zip(photos, np.random.default_rng(0).permutation(len(photos)), strict=True):
        (person := tmp_path / "shuffled" / str(place // 2)).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, person)
    data, options = desk.settings.data_dir, ("--mining", "semi-hard", "--identity-weight", 0)
    rollcall(data, "train", tmp_path / "shuffled", "--name", "bad", *FEW_STEPS, *options)
    refusal = rollcall(data, "models", "activate", "bad", "--unproven", fails=True)
    assert "labels are probably wrong" in refusal.stderr

    # Good thresholds do not launder it, and bad labels give no thresholds.
    calibration.calibrate(desk, str(data / "runs/bad/model.pt"), album, "again", WORK)
    with pytest.raises(Conflict, match="labels are probably wrong"):
        catalog.activate(desk, "again", WORK, unproven=True)
    with pytest.raises(Conflict, match="labels are probably wrong"):
        calibration.calibrate(desk, "casia-webface", tmp_path / "shuffled", None, WORK)
    assert active(desk) is None
    for name in ("bad", "again"):
        catalog.delete(desk, name)


def test_a_worse_checkpoint_is_calibrated_and_then_refused(
    rollcall, desk, album, weights, tmp_path
):
    subprocess.run([sys.executable, "-c", DAMAGE, weights, tmp_path / "weak.pt"], check=True)
    singles = shutil.copytree(album, tmp_path / "singles", ignore=shutil.ignore_patterns("*2.jpg"))
    found = [
        calibration.calibrate(desk, str(tmp_path / "weak.pt"), folder, name, WORK).evidence
        for folder, name in ((singles, "first"), (album, "weak"), (singles, "last"))
    ]
    assert [each.verdict for each in found] == ["unproven", "worse", "worse"]
    assert found[1].compared_with == "casia-webface"
    with pytest.raises(Conflict, match="worse on held-out people"):
        catalog.activate(desk, "weak", WORK, unproven=True)
    refusal = rollcall(desk.settings.data_dir, "train", album, "--start", "weak", fails=True)
    assert "worse than casia-webface" in refusal.stderr
    for name in ("first", "weak", "last"):
        catalog.delete(desk, name)


def test_proof_against_one_model_does_not_replace_another(desk, recognizer):
    default = encoders.configured(desk.settings)
    better = Evidence(Verdict.BETTER, default.name, 100, [], tuned=True)
    unchanged = Evidence(Verdict.UNCHANGED, None, 100, [], tuned=False)
    with desk.writing() as ctx:
        for name, evidence in (("local", unchanged), ("autumn", better), ("spring", better)):
            catalog.add(ctx, replace(default, name=name, evidence=evidence), "model.train")
        ctx.db.execute(update(Model).filter_by(name="spring").values(sha256="another"))
    for name in ("local", "autumn", "autumn"):
        catalog.activate(desk, name, WORK)
    for name in ("spring", "local"):
        with pytest.raises(Conflict, match="never compared with autumn"):
            catalog.activate(desk, name, WORK)
    assert active(desk) == "autumn"
    catalog.activate(desk, "local", WORK, unproven=True)
    assert active(desk) == "local"


@pytest.mark.parametrize("erased", ["", "/face", "/consents/training", "/photos/1"])
def test_an_interrupted_run_goes_with_a_photo_that_it_learned_from(school, client, desk, erased):
    school.enroll(1, 2)
    for student in ("S1", "S2"):
        ok(client.put(f"/students/{student}/consents/training", json={"given_by": "guardian"}))
    with desk.reading() as ctx:
        first, second = ctx.db.scalars(select(Photo.digest).order_by(Photo.id))
    runs = {"both": [first, second], "other": [second], "working": [first]}
    folders = {name: training_runs.run_folder(desk.settings, name) for name in runs}
    for name, digests in runs.items():
        folders[name].mkdir(parents=True)
        training_runs.borrow(folders[name], digests)
    with training_runs.lock_of(folders["working"]):
        ok(client.delete(f"/students/S1{erased}"))
        assert [name for name, folder in folders.items() if folder.exists()] == ["other", "working"]


@pytest.mark.both_engines
def test_calibrating_the_default_on_like_people_gives_like_thresholds(desk, album):
    found = calibration.calibrate(desk, "casia-webface", album, "local", WORK)
    assert found.thresholds.name == pytest.approx(read_manifest().thresholds.name, abs=0.04)
    catalog.activate(desk, "local", WORK)
    registry.ensure_model(desk.database, desk.settings, desk.clock())
    assert active(desk) == "local"
    assert catalog.roll_back(desk, WORK) == active(desk) == "casia-webface"
    with pytest.raises(Conflict, match="no earlier model"):
        catalog.roll_back(desk, WORK)
    with pytest.raises(NotFound):
        catalog.activate(desk, "vggface2", WORK)
    with pytest.raises(Conflict, match="already a model"):
        calibration.calibrate(desk, "casia-webface", album, "local", WORK)
    with desk.reading() as ctx:
        assert ctx.db.scalar(select(func.count(Model.id))) == 2


def test_too_little_data_is_refused_with_the_amount(rollcall, tmp_path):
    assert "at least 45 people" in rollcall(tmp_path, "train", "--enrolled", fails=True).stderr
    refusal = rollcall(tmp_path, "models", "calibrate", "casia-webface", "--enrolled", fails=True)
    assert "at least 50 people" in refusal.stderr
