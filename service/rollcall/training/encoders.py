"""The encoder that a command's argument means: a row, a published checkpoint or a file."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from rollcall.arrays import Floats
from rollcall.db.recognition import Model, State, Trainee
from rollcall.errors import NotFound
from rollcall.matching.thresholds import Thresholds
from rollcall.recognition import registry, runtimes
from rollcall.recognition.downloads import fetch, sha256_of
from rollcall.recognition.manifest import read_manifest
from rollcall.settings import Settings
from rollcall.training.evidence import Evidence
from rollcall.vision.networks import Networks


@dataclass(frozen=True)
class Encoder:
    name: str
    path: Path
    sha256: str
    projection: Floats
    thresholds: Thresholds | None
    """None until it is calibrated."""
    evidence: Evidence | None = None
    trainee_pks: list[int] = field(default_factory=list)

    def load(self, settings: Settings) -> Networks:
        """As a server with these settings would run it."""
        return runtimes.load(settings, self.path, self.sha256, self.projection)


def from_file(settings: Settings, path: Path) -> Encoder:
    sha256, manifest = sha256_of(path), read_manifest()
    prepared = runtimes.prepared(settings, path, sha256, None)
    encoder = Encoder(path.stem, path, sha256, prepared.reference("projection"), None)
    if manifest.describes(sha256, prepared.reference("fingerprint")):
        return replace(encoder, name=manifest.name, thresholds=manifest.thresholds)
    known = {download.sha256: name for name, download in manifest.others.items()}
    return replace(encoder, name=known.get(sha256, encoder.name))


def from_row(db: Session, settings: Settings, model: Model) -> Encoder:
    return Encoder(
        model.name,
        registry.checkpoint_of(db, settings, model),
        model.sha256,
        registry.projection_of(model),
        Thresholds(**model.thresholds),
        Evidence.from_json(model.evidence) if model.evidence else None,
        list(db.scalars(select(Trainee.student_pk).filter_by(model_pk=model.id))),
    )


def configured(settings: Settings) -> Encoder:
    return from_file(settings, registry.configured_checkpoint(settings)[0])


def serving(db: Session, settings: Settings) -> Encoder:
    """The one that a server would use if it started now."""
    model_pk = db.get_one(State, 1).model_pk
    if model_pk is not None and registry.is_stored(db, model_pk):
        return from_row(db, settings, db.get_one(Model, model_pk))
    return configured(settings)


def named(db: Session, settings: Settings, name: str) -> Encoder:
    manifest = read_manifest()
    if model := db.scalar(select(Model).filter_by(name=name)):
        return from_row(db, settings, model)
    if name == manifest.name:
        default = configured(settings)
        if default.thresholds:
            return default
    download = {manifest.name: manifest.download, **manifest.others}.get(name)
    path = Path(name).expanduser()
    if download:
        path = fetch(download, settings.cache_dir, "this command's model")
    if path.is_file():
        # A copy of a stored model keeps that model's latest verdict, and its trainees.
        stored = select(Model).where(Model.sha256 == sha256_of(path), Model.checkpoint.is_not(None))
        if model := db.scalar(stored.order_by(Model.id.desc())):
            return from_row(db, settings, model)
        return from_file(settings, path.absolute())
    raise NotFound(
        "model_not_found",
        f"{name} is not a checkpoint file, a model that `rollcall models list` shows, "
        f"or one of {', '.join([manifest.name, *manifest.others])}.",
    )
