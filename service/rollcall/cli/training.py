"""`rollcall train`, `rollcall evaluate` and `rollcall models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rollcall.errors import Invalid
from rollcall.training.recipe import SLOW_CPU_STEPS, Mining, Optimizer, Recipe, Schedule, Stage

if TYPE_CHECKING:
    from rollcall.access.context import Desk
    from rollcall.training.documents import Section
    from rollcall.training.work import Work

_USUAL = Recipe()
_MODEL = "A listed model, a checkpoint file, or vggface2."
_Folder = Annotated[Path | None, typer.Argument(help="A folder of photos for each person.")]
_Name = Annotated[str | None, typer.Option(help="The new model's name.")]
_LaterDays = Annotated[
    bool, typer.Option("--later-days", help="Take probes only from days after the gallery photo's.")
]

models = typer.Typer(help="List, calibrate, activate and roll back models.", no_args_is_help=True)


def train(
    folder: _Folder = None,
    enrolled: Annotated[
        bool, typer.Option("--enrolled", help="Use the students who consented to training.")
    ] = False,
    name: _Name = None,
    start: Annotated[str | None, typer.Option(help="A calibrated model to start from.")] = None,
    steps: Annotated[
        int | None,
        typer.Option(help=f"{_USUAL.steps}, or {SLOW_CPU_STEPS} on a CPU without bfloat16."),
    ] = None,
    people_per_batch: int = _USUAL.people_per_batch,
    photos_per_person: int = _USUAL.photos_per_person,
    mining: Mining = _USUAL.mining,
    margin: Annotated[float, typer.Option(help="Of a triplet, in cosines.")] = _USUAL.margin,
    triplet_weight: float = _USUAL.triplet_weight,
    pull_weight: Annotated[
        float, typer.Option(help="Of the pull toward the starting model.")
    ] = _USUAL.pull_weight,
    identity_weight: Annotated[
        float, typer.Option(help="Of the head that classifies identity; 0 leaves it out.")
    ] = _USUAL.identity_weight,
    optimizer: Optimizer = _USUAL.optimizer,
    learning_rate: Annotated[
        float, typer.Option(help="As a share of each tensor's size.")
    ] = _USUAL.learning_rate,
    schedule: Schedule = _USUAL.schedule,
    weight_decay: float = _USUAL.weight_decay,
    dropout: float = _USUAL.dropout,
    blend: Annotated[
        float, typer.Option(help="How far the result lies from the start to the trained weights.")
    ] = _USUAL.blend,
    freeze: Annotated[list[Stage] | None, typer.Option(help="Repeatable.")] = None,
    validate_every: Annotated[int, typer.Option(help="In steps.")] = _USUAL.validate_every,
    patience: Annotated[
        int, typer.Option(help="Stop after this many validations without a new best.")
    ] = _USUAL.patience,
    test_share: float = _USUAL.test_share,
    validation_share: float = _USUAL.validation_share,
    later_days: _LaterDays = False,
    seed: int = _USUAL.seed,
) -> None:
    """Fine-tune the encoder and test it on held-out people. Run it again to resume."""
    given = {key: value for key, value in locals().items() if key in Recipe.model_fields}
    recipe = Recipe.model_validate({key: at for key, at in given.items() if at is not None})
    _require_one_source(folder, enrolled)
    desk, work = _open()
    from rollcall.training import report, run
    from rollcall.training.evidence import Verdict

    tuned, out = run.train(desk, recipe, folder, start, name, work)
    assert tuned.evidence
    _show([report.verdict_section(tuned.evidence)])
    typer.echo(f"\nModel: {tuned.name}\nReport: {out / 'report.html'}")
    if tuned.evidence.verdict is Verdict.BETTER:
        typer.echo(f"To use it: rollcall models activate {tuned.name}")


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, help="A folder of photos for each person."),
    ],
    pairs: Annotated[
        Path | None, typer.Option(help="Score only these pairs, in LFW's format.")
    ] = None,
    boxes: Annotated[
        Path | None, typer.Option(help="Score only the detector, on boxes in WIDER's format.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(help="CSV or XLSX: each person's folder and group.")
    ] = None,
    model: Annotated[str | None, typer.Option(help=f"{_MODEL} Else the active one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Where to write the HTML report.")
    ] = None,
    later_days: _LaterDays = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Measure a model through the pipeline that serves."""
    if (groups or later_days) and (pairs or boxes):
        raise Invalid("bad_option", "--groups and --later-days do not apply to --pairs or --boxes.")
    desk, work = _open(quiet=as_json)
    from pydantic_core import to_json

    from rollcall.training import documents, encoders
    from rollcall.training.evaluation import suite

    settings = desk.settings
    with desk.reading() as ctx:
        db, stamp = ctx.db, f"{ctx.now:%Y%m%d-%H%M%S}"
        encoder = encoders.named(db, settings, model) if model else encoders.serving(db, settings)
    request = suite.Request(folder, pairs, boxes, groups, later_days, seed)
    findings = suite.evaluate(settings, encoder, request, work)
    sections = [each.section for each in findings]
    if as_json:
        figures = {key: value for each in findings for key, value in each.figures.items()}
        typer.echo(to_json({"model": encoder.name, **figures}, indent=1))
    else:
        _show(sections)
        report = report or settings.data_dir / "evaluations" / f"{stamp}.html"
        typer.echo(f"\nModel: {encoder.name}\nReport: {report}")
    if report:
        documents.write_html(report, f"Evaluation of {encoder.name}", sections)


@models.command("list")
def list_() -> None:
    """Show each model, and how it did on held-out people."""
    desk, _ = _open()
    from rollcall.training import catalog, report

    with desk.reading() as ctx:
        _show([report.models_section(catalog.list_models(ctx))])


@models.command()
def calibrate(
    model: Annotated[str, typer.Argument(help=_MODEL)],
    folder: _Folder = None,
    enrolled: Annotated[
        bool, typer.Option("--enrolled", help="Use the school's enrollment photos.")
    ] = False,
    name: _Name = None,
) -> None:
    """Store a model again with thresholds that are set on these people."""
    _require_one_source(folder, enrolled)
    desk, work = _open()
    from rollcall.training import calibration, report

    result = calibration.calibrate(desk, model, folder, name, work)
    assert result.evidence
    _show([report.thresholds_section(result), report.verdict_section(result.evidence)])
    typer.echo(f"\nModel: {result.name}")


@models.command()
def activate(
    name: str,
    unproven: Annotated[
        bool, typer.Option("--unproven", help="Accept a model not proven better or worse.")
    ] = False,
) -> None:
    """Embed every student again, then switch all servers over. Run it again to resume."""
    desk, work = _open()
    from rollcall.training import catalog

    catalog.activate(desk, name, work, unproven=unproven)
    typer.echo(f"{name} is active.")


@models.command()
def rollback() -> None:
    """Return to the model that the active one replaced."""
    desk, work = _open()
    from rollcall.training import catalog

    typer.echo(f"{catalog.roll_back(desk, work)} is active.")


@models.command()
def delete(name: str) -> None:
    """Remove a model that is not active, with its vectors and its run's folder."""
    desk, _ = _open()
    from rollcall.training import catalog

    catalog.delete(desk, name)
    typer.echo(f"{name} is deleted.")


def _require_one_source(folder: Path | None, enrolled: bool) -> None:
    if bool(folder) == enrolled:
        raise Invalid("bad_option", "Give either a FOLDER or --enrolled.")


def _open(*, quiet: bool = False) -> "tuple[Desk, Work]":
    from rollcall.cli.serve import tune_process

    tune_process()
    from rich.console import Console

    from rollcall.cli.school import open_school
    from rollcall.training.work import Work

    desk = open_school()
    return desk, Work(desk.settings.cores, Console(stderr=True, quiet=quiet))


def _show(sections: "list[Section]") -> None:
    from rich.console import Console

    from rollcall.training.documents import show

    show(Console(), sections)
