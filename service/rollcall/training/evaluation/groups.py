"""Error rates for each group of people, at one threshold for all."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from rollcall.errors import Invalid
from rollcall.imports.sheets import Sheet, read_sheets
from rollcall.text import tidy
from rollcall.training.corpus import person_folders, read_file
from rollcall.training.documents import Chart, Section
from rollcall.training.estimates import rate
from rollcall.training.evaluation.findings import Finding, shown
from rollcall.training.evaluation.subjects import Subjects
from rollcall.training.verification import FALSE_ACCEPTS, Trials

_PEOPLE_HEADS = ("folder", "person", "name", "id", "student", "student_id", "student id")


def read_groups(path: Path, folder: Path) -> dict[str, str]:
    """The group of each person's folder, from a column of folder names and one of groups.

    Rows that name no folder, such as titles and headers, are passed over.
    """
    people = {tidy(each.name): each.name for each in person_folders(folder)}
    sheets = [sheet for readings in read_sheets(read_file(path)) for sheet in readings]
    rows = max(
        map(_rows, sheets), key=lambda rows: max(_matches(rows, people), default=0), default=[]
    )
    at = _people_column(path, folder, rows, people)
    listed = [(number, row) for number, row in rows if row[at] in people]
    column = _group_column(path, rows, listed, at)
    groups: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for number, row in listed:
        group = spellings.setdefault(row[column].casefold(), row[column])
        if group and groups.setdefault(people[row[at]], group) != group:
            raise Invalid("bad_groups", f"{path}, row {number}: {row[at]} is in a second group.")
    return groups


def by_group(subjects: Subjects, trials: Trials, groups: dict[str, str]) -> Finding:
    firsts = np.unique(subjects.people, return_index=True)[1]
    labels = np.array([groups.get(subjects.names[row], "") for row in firsts])
    names, numbers = np.unique(labels, return_inverse=True)
    threshold = trials.threshold(FALSE_ACCEPTS)
    left, right = numbers[trials.sides]
    results, rows, curves = {}, [], {}
    for number, name in enumerate(names.tolist()):
        if not name:
            continue
        own, within = numbers[trials.owners] == number, (left == number) & (right == number)
        genuine, impostor = trials.genuine[own], trials.impostor[within]
        rejects = rate(genuine <= threshold, trials.owners[own])
        accepts = rate(impostor > threshold, trials.sides[:, within].min(axis=0).astype(np.intp))
        count = int((numbers == number).sum())
        results[name] = {"people": count, "false_rejects": rejects, "false_accepts": accepts}
        rows.append([name, str(count), shown(rejects), shown(accepts, 3)])
        if len(genuine) and len(impostor) > 100:
            ranks = np.unique(np.geomspace(3, len(impostor) // 2, 30).astype(int)).tolist()
            curve = [(at / len(impostor), float((genuine > impostor[at]).mean())) for at in ranks]
            curves[name.replace("$", r"\$")] = curve
    text = (
        "At the cosine where 1 in 1,000 of all pairs of two people is accepted. False accepts are "
        f"between two people of the same group. {int((labels == '').sum())} people have no group."
    )
    columns = ["Group", "People", "False rejects", "False accepts"]
    charts = [Chart("ROC by group", "False accepts", "True accepts", curves, log_x=True)]
    return Finding(
        {"by_group": results}, Section("By group", text, columns, rows, charts if curves else [])
    )


Rows = list[tuple[int, list[str]]]


def _rows(sheet: Sheet) -> Rows:
    """Padded to one width. Under the wrong delimiter, a file may not be readable at all."""
    try:
        rows = list(sheet.rows)
    except Invalid:
        return []
    width = _width(rows)
    return [(number, row + [""] * (width - len(row))) for number, row in rows]


def _width(rows: Rows) -> int:
    return max((len(row) for _, row in rows), default=0)


def _matches(rows: Rows, people: Collection[str]) -> list[int]:
    """How many different people each column names."""
    return [len({row[at] for _, row in rows} & set(people)) for at in range(_width(rows))]


def _people_column(path: Path, folder: Path, rows: Rows, people: Collection[str]) -> int:
    """Where folders have numbers for names, a column of row numbers or groups matches too."""
    if not any(matches := _matches(rows, people)):
        detail = f"{path} needs a column of folder names from {folder} and one of groups."
        raise Invalid("bad_groups", detail)
    headed = [
        at
        for at, count in enumerate(matches)
        if count and any(row[at].casefold() in _PEOPLE_HEADS for _, row in rows)
    ]
    most = max(matches[at] for at in headed or range(len(matches)))
    first, *rivals = (at for at in headed or range(len(matches)) if matches[at] == most)
    if any(row[at] != row[first] for at in rivals for _, row in rows if row[first] in people):
        detail = f"Several columns of {path} could name the folders. Head that one `folder`."
        raise Invalid("bad_groups", detail)
    return first


def _group_column(path: Path, rows: Rows, listed: Rows, people_at: int) -> int:
    filled = [at for at in range(_width(rows)) if at != people_at and any(r[at] for _, r in listed)]
    above = [row for number, row in rows if number < listed[0][0]]
    headed = [at for at in filled if any(row[at].casefold() == "group" for row in above)]
    if len(choices := headed or filled) != 1:
        detail = f"{path} needs one column of groups. If it has several, head that one `group`."
        raise Invalid("bad_groups", detail)
    return choices[0]
