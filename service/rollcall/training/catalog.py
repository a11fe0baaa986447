"""The school's models: adding, listing, activating, rolling back and deleting."""

import re
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rollcall.access.context import Context, Desk
from rollcall.db.recognition import Model, State, Trainee
from rollcall.db.school import Purpose
from rollcall.errors import Conflict, Invalid, NotFound
from rollcall.recognition import gallery, registry, runtimes
from rollcall.recognition.manifest import read_manifest
from rollcall.school.consent import consenting
from rollcall.school.training_runs import run_folder
from rollcall.settings import Settings
from rollcall.training import encoders
from rollcall.training.encoders import Encoder
from rollcall.training.evidence import Evidence, Verdict
from rollcall.training.work import Work

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


@dataclass(frozen=True)
class ModelView:
    name: str
    active: bool
    created_at: datetime
    threshold: float
    evidence: Evidence | None
    trainees: int


def list_models(ctx: Context) -> list[ModelView]:
    active_pk = ctx.db.get_one(State, 1).model_pk
    trainees = select(func.count()).where(Trainee.model_pk == Model.id).scalar_subquery()
    return [
        ModelView(
            model.name,
            model.id == active_pk,
            model.created_at,
            model.thresholds["name"],
            Evidence.from_json(model.evidence) if model.evidence else None,
            count,
        )
        for model, count in ctx.db.execute(select(Model, trainees).order_by(Model.id))
    ]


def require_new_name(db: Session, name: str) -> None:
    if not _NAME.fullmatch(name):
        detail = "A model's name is up to 64 letters, digits, dots, hyphens and underscores."
        raise Invalid("bad_name", detail)
    manifest = read_manifest()
    if name in (manifest.name, *manifest.others) or db.scalar(
        select(Model.id).filter_by(name=name)
    ):
        raise Conflict("model_exists", f"There is already a model {name}. Give another --name.")


def add(ctx: Context, encoder: Encoder, action: str) -> None:
    """Store a calibrated encoder with its evidence. It serves nobody until it is activated."""
    assert encoder.thresholds and encoder.evidence
    gallery.lock_state(ctx.db)
    require_new_name(ctx.db, encoder.name)
    model = Model(
        name=encoder.name,
        sha256=encoder.sha256,
        projection=gallery.to_bytes(encoder.projection),
        thresholds=asdict(encoder.thresholds),
        created_at=ctx.now,
        checkpoint=encoder.path.read_bytes(),
        evidence=encoder.evidence.to_json(),
    )
    ctx.db.add(model)
    ctx.db.flush()
    ctx.db.add_all(Trainee(student_pk=pk, model_pk=model.id) for pk in encoder.trainee_pks)
    ctx.audit(action, model_pk=model.id, threshold=encoder.thresholds.name)


def require_consent(ctx: Context, student_pks: list[int]) -> None:
    gallery.lock_state(ctx.db)
    if set(student_pks) - set(ctx.db.scalars(consenting(Purpose.TRAINING))):
        raise Conflict(
            "consent_withdrawn",
            "A student was erased or withdrew consent during the run, so its model was discarded. "
            "Train again.",
        )


def activate(desk: Desk, name: str, work: Work, *, unproven: bool = False) -> None:
    with desk.reading() as ctx:
        first_start = ctx.db.get_one(State, 1).model_pk is None
        if stored := name != read_manifest().name and _find(ctx.db, name).evidence:
            _require_proof(name, evidence := Evidence.from_json(stored), unproven)
            if not unproven:
                _require_active_rival(ctx.db, name, evidence)
    if first_start and encoders.configured(desk.settings).thresholds:
        registry.ensure_model(desk.database, desk.settings, desk.clock())  # to roll back to
    with desk.reading() as ctx:
        model_pk = _find(ctx.db, name).id

    def record(ctx: Context, active_pk: int | None) -> None:
        if active_pk != model_pk:
            ctx.db.get_one(Model, model_pk).replaced_pk = active_pk
            ctx.audit("model.activate", model_pk=model_pk, replaced_pk=active_pk, unproven=unproven)

    _switch(desk, model_pk, work, record)


def roll_back(desk: Desk, work: Work) -> str:
    """Return to the model that the active one replaced, and give its name."""
    with desk.reading() as ctx:
        previous_pk = select(Model.replaced_pk).join(State, State.model_pk == Model.id)
        if not (model := ctx.db.get(Model, ctx.db.scalar(previous_pk) or 0)):
            raise Conflict("no_earlier_model", "There is no earlier model to return to.")

    def record(ctx: Context, active_pk: int | None) -> None:
        ctx.audit("model.rollback", model_pk=model.id, replaced_pk=active_pk)

    _switch(desk, model.id, work, record)
    return model.name


def delete(desk: Desk, name: str) -> None:
    """Remove a model that is not active, with its vectors and this machine's copies of it."""
    with desk.writing() as ctx:
        active_pk, model = gallery.lock_state(ctx.db).model_pk, _find(ctx.db, name)
        if model.id == active_pk:
            raise Conflict(
                "model_active", f"{name} is active. Roll back or activate another first."
            )
        for successor in ctx.db.scalars(select(Model).filter_by(replaced_pk=model.id)):
            successor.replaced_pk = None if model.replaced_pk == successor.id else model.replaced_pk
        ctx.db.flush()
        ctx.db.delete(model)
        ctx.audit("model.delete", model_pk=model.id)
        shared = ctx.db.scalar(select(Model.id).filter_by(sha256=model.sha256))
    if model.evidence:
        remove_files(desk.settings, name, None if shared else model.sha256)


def remove_files(settings: Settings, name: str, sha256: str | None) -> None:
    shutil.rmtree(run_folder(settings, name), ignore_errors=True)
    if sha256:
        registry.cached_copy(settings, sha256).unlink(missing_ok=True)
        runtimes.forget(settings, sha256)


def _find(db: Session, name: str) -> Model:
    if not (model := db.scalar(select(Model).filter_by(name=name))):
        raise NotFound(
            "model_not_found",
            f"There is no model {name}. `rollcall models list` shows them; a new checkpoint "
            "becomes one through `rollcall models calibrate`.",
        )
    return model


def _require_proof(name: str, evidence: Evidence, unproven: bool) -> None:
    verdict = evidence.verdict
    if verdict in (Verdict.BETTER, Verdict.UNCHANGED) or (unproven and verdict is Verdict.UNPROVEN):
        return
    gains = "".join(f" {each.probes}: {each.gain.points()} points." for each in evidence.changes)
    advice = " Give --unproven to use it anyway." if verdict is Verdict.UNPROVEN else ""
    raise Conflict(
        f"model_{verdict}", f"{name} was not activated. {verdict.meaning}{gains}{advice}"
    )


def _require_active_rival(db: Session, name: str, evidence: Evidence) -> None:
    """To be better than one model says nothing about another that has since become active."""
    default = read_manifest().name
    networks = {default: default}
    for model in db.scalars(select(Model)):
        own = model.evidence and Evidence.from_json(model.evidence).verdict is not Verdict.UNCHANGED
        networks[model.name] = model.sha256 if own else default
    active = db.scalar(select(Model.name).join(State, State.model_pk == Model.id)) or default
    if networks[active] not in (networks[name], networks.get(evidence.compared_with or "")):
        raise Conflict(
            f"model_{Verdict.UNPROVEN}",
            f"{name} was not activated. It was never compared with {active}, which is active. "
            "Run `rollcall evaluate --model` for each, on people who trained neither, and give "
            "--unproven to use it anyway.",
        )


def _switch(
    desk: Desk, model_pk: int, work: Work, record: Callable[[Context, int | None], None]
) -> None:
    def on_switch(db: Session) -> None:
        record(Context(db, desk.caller, desk.clock(), desk.settings), db.get_one(State, 1).model_pk)

    with desk.reading() as ctx:  # It must load here before any server is told to load it.
        registry.load_vision(ctx.db, desk.settings, model_pk)
    with work.progress() as progress:
        task = progress.add_task("Embedding every student again", total=None)
        registry.switch_to(
            desk.database,
            desk.settings,
            model_pk,
            lambda done, total: progress.update(task, completed=done, total=total),
            on_switch,
        )
