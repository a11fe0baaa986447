"""What is said about a model: its card, its run's report and its listing. None holds a photo."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from rollcall.training.catalog import ModelView
from rollcall.training.dataset import Dataset
from rollcall.training.documents import Chart, Section, write_html, write_markdown
from rollcall.training.encoders import Encoder
from rollcall.training.evidence import Evidence
from rollcall.training.history import History
from rollcall.training.recipe import Recipe
from rollcall.training.vectors import DISTANT_PX
from rollcall.training.verification import Trials

_CURVE_POINTS = 60
_LIMITS = Section(
    "Use and limits",
    "For taking class attendance, with a person confirming each register. It keeps the terms and "
    "the biases of the model that it started from. The figures hold for people and photos like "
    "the test's; distant faces were simulated by shrinking sharp ones. Measure each group of your "
    "students with `rollcall evaluate --groups`. Erasing a student does not take them out of the "
    "weights: for that, train again and delete this model.",
)


def write(
    out: Path,
    tuned: Encoder,
    base: Encoder,
    recipe: Recipe,
    data: Dataset,
    history: History,
    before: list[Trials],
    after: list[Trials],
) -> None:
    assert tuned.evidence
    curves = [
        Chart(
            f"Test people, {change.probes} probes",
            "False accepts",
            "True accepts",
            {"before": old.roc(), "after": new.roc()},
            log_x=True,
        )
        for change, old, new in zip(tuned.evidence.changes, before, after, strict=True)
    ]
    origin = f"Inception-ResNet-V1, fine-tuned from {base.name}. SHA-256 {tuned.sha256}."
    split, *problems = data_sections(data)
    options = [
        [k, ", ".join(v) if isinstance(v, tuple) else str(v)] for k, v in dict(recipe).items()
    ]
    card = [
        Section("Model", origin),
        verdict_section(tuned.evidence, curves),
        _training(history),
        split,
        thresholds_section(tuned, base),
        Section("Options", "", ["Option", "Value"], options),
        _LIMITS,
    ]
    write_markdown(out / "card.md", tuned.name, card)
    write_html(out / "report.html", tuned.name, [*card, *problems])


def verdict_section(evidence: Evidence, charts: list[Chart] | None = None) -> Section:
    text = evidence.verdict.meaning
    if evidence.changes:
        text += (
            f" Below are true accepts at 1 false accept in 1,000, against "
            f"{evidence.compared_with}, on {evidence.people} people, with 95% confidence intervals."
        )
    rows = [
        [each.probes, each.before.percent(), each.after.percent(), each.gain.points()]
        for each in evidence.changes
    ]
    columns = ["Probes", "Before", "After", "Gain in points"]
    return Section(f"Verdict: {evidence.verdict}", text, columns, rows, charts or [])


def thresholds_section(*encoders: Encoder) -> Section:
    values = [asdict(each.thresholds) for each in encoders if each.thresholds]
    rows = [[key, *(f"{each[key]:.3f}" for each in values)] for key in values[0]]
    return Section("Thresholds", "", ["Threshold", *(each.name for each in encoders)], rows)


def models_section(models: list[ModelView]) -> Section:
    rows = [
        [
            model.name,
            "active" if model.active else "",
            f"{model.created_at:%Y-%m-%d}",
            f"{model.threshold:.3f}",
            model.evidence.verdict if model.evidence else "shipped",
            str(model.trainees),
        ]
        for model in models
    ]
    text = "" if rows else "None yet. The default is added when the server first starts."
    return Section("Models", text, ["Name", "", "Added", "Threshold", "Verdict", "Trainees"], rows)


def data_sections(data: Dataset) -> list[Section]:
    """The split, and then each kind of problem that was found."""
    samples = data.corpus.samples
    sizes = [
        [name, str(len(data.persons(rows))), str(len(rows))] for name, rows in data.parts.items()
    ]
    problems = [
        Section(
            "Duplicates",
            "Copies are left out, and people who share a photo stay in one part of the split.",
            ["Photo", "Copy of", "Kind"],
            [
                [
                    samples[each.copy].name,
                    samples[each.first].name,
                    "exact" if each.exact else "near",
                ]
                for each in data.duplicates
            ],
        ),
        Section(
            "Likely wrong labels",
            "These are unlike their person's other photos. They are still used: move or delete "
            "those that are wrong, and train again.",
            ["Photo", "Cosine to own", "Most like", "Cosine"],
            [
                [
                    samples[each.row].name,
                    f"{each.own_cosine:.2f}",
                    samples[each.nearest_row].person,
                    f"{each.nearest_cosine:.2f}",
                ]
                for each in data.suspects
            ],
        ),
        Section("Skipped files", "", ["File", "Why"], [*map(list, data.corpus.skipped.items())]),
    ]
    split = Section("Split", "", ["Part", "People", "Photos"], sizes)
    return [split, *(each for each in problems if each.rows)]


def _training(history: History) -> Section:
    def trained(key: str) -> list[tuple[float, float]]:
        values = np.array([step[key] for step in history.steps])
        runs = np.array_split(np.arange(len(values)), min(len(values), _CURVE_POINTS))
        return [(float(run.mean()) + 1, float(values[run].mean())) for run in runs]

    def both(title: str, y_label: str, key: str) -> Chart:
        checked = [(float(check.step), check.losses[key]) for check in history.checks]
        return Chart(title, "Step", y_label, {"training": trained(key), "validation": checked})

    accepts = {
        "sharp": [(float(check.step), check.sharp) for check in history.checks],
        f"{DISTANT_PX} px": [(float(check.step), check.distant) for check in history.checks],
    }
    charts = [
        both("Triplet loss", "Loss", "triplet"),
        both("Pull toward the starting model", "Loss", "pull"),
        both("Mining", "Share of triplets active", "active"),
        Chart("Validation people", "Step", "True accepts", accepts),
    ]
    if "identity" in history.steps[0]:
        charts += [
            Chart("Identity head", "Step", label, {"training": trained(key)})
            for key, label in (("identity", "Loss"), ("identity_error", "Error"))
        ]
    text = (
        f"{len(history.steps)} steps took {history.seconds / 60:.1f} minutes ({history.device}). "
        f"Validation chose step {history.best.step}. At step 0 the output has only been centered "
        "on the training people. Validation sees the weights blended with the starting ones, and "
        "its true accepts are the mean of those at 1 false accept in 100, 1,000 and 10,000."
    )
    rows = [
        [str(at.step), f"{at.losses['triplet']:.3f}", f"{at.sharp:.1%}", f"{at.distant:.1%}"]
        for at in history.checks
    ]
    columns = ["Step", "Validation triplet loss", "Sharp", f"{DISTANT_PX} px"]
    return Section("Training", text, columns, rows, charts)
