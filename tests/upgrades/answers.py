"""Asks a site for all that it holds about some courses, and compares two sites' answers."""

import csv
import io
import json
import zipfile

import openpyxl

LANGUAGES = ("en", "tr")
CSV_FORMATS = ("plain", "turkish-excel", "moodle", "canvas")


def questions_about(api, course):
    """Paths under /api/v1."""
    lists = "members", "assignments", "grades", "submissions", "exercises", "regrades"
    plain = [course, *(f"{course}/{name}" for name in lists)]
    plain.append(f"/grades/changes?course_id={course.rpartition('/')[2]}")
    worded = [f"{course}/{name}?" for name in ("gradebook", "gradebook.xlsx", "board")]
    worded += [f"{course}/gradebook.csv?format={format}&" for format in CSV_FORMATS]

    for each in api.items(f"{course}/members"):
        plain.append(f"/people/{each['person_id']}/data")
    for each in api.items(f"{course}/assignments"):
        plain.append(f"{course}/assignments/{each['id']}/extensions")
        for task in each["tasks"]:
            board = f"{course}/board/{task['exercise']}"
            worded += [f"{board}?", f"{board}/groups?"]
    for each in api.items(f"{course}/grades", is_overridden=True):
        plain.append(f"{course}/grades/{each['task_id']}/{each['person_id']}/overrides")
    for each in api.items(f"{course}/submissions"):
        worded.append(f"{course}/submissions/{each['id']}?")
    for each in api.items(f"{course}/exercises"):
        draft = f"{course}/exercises/{each['slug']}"
        plain += [draft, f"{draft}/versions", f"{draft}/archive?version={each['version']}"]
        worded.append(f"/exercises/{each['slug']}?")
    for each in api.items(f"{course}/regrades"):
        plain.append(f"{course}/regrades/{each['id']}/marks")
        worded.append(f"{course}/regrades/{each['id']}/results?")
    if api.get(f"{course}/lms").is_success:
        worded += [f"{course}/lms?", f"{course}/lms/deliveries?"]
    return plain + [f"{path}lang={language}" for path in worded for language in LANGUAGES]


def answers_to(api, questions):
    return {path: _content(api.get(path)) for path in questions}


def _content(answer):
    kind = answer.headers["Content-Type"]
    if not answer.is_success:
        return {"refused": answer.status_code, "because": answer.text}
    if "spreadsheet" in kind:
        sheet = openpyxl.load_workbook(io.BytesIO(answer.content)).active
        return [list(row) for row in sheet.values]
    if "zip" in kind:
        with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    text = answer.text.replace(answer.url.netloc.decode(), "site")  # Each has its own port.
    if "format=moodle" in str(answer.url):  # By heading, as Moodle reads it.
        return {name: cells for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True)}
    return json.loads(text) if "json" in kind else text


def differences(old, new, where=""):
    """Whatever `new` has lost or changed. It may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name not in new:
                yield f"{where} {name} is gone"
            else:
                yield from differences(value, new[name], f"{where} {name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where} {index}")
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{where} was {old!r}, and is {new!r}"
