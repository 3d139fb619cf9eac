"""Two rules about calls and attributes, which an import contract cannot see."""

import ast
import re
from pathlib import Path

import pytest

import app

APP = Path(app.__file__).parent
HARMLESS_IMPORTS = {"sqlalchemy.exc.OperationalError", "sqlalchemy.orm.Session"}
RUNS_A_QUERY = {"execute", "get_one", "scalar", "scalars"}
WORDS_A_VERDICT = {"grader.report.explain", "grader.report.explain_run"}


def imported_by(node):
    if isinstance(node, ast.ImportFrom):
        return {f"{node.module}.{each.name}" for each in node.names}
    return {each.name for each in node.names} if isinstance(node, ast.Import) else set()


def is_query(node):
    if isinstance(node, ast.Attribute):
        return node.attr in RUNS_A_QUERY or ast.unparse(node.value) == "session"
    return any(name.startswith("sqlalchemy") for name in imported_by(node) - HARMLESS_IMPORTS)


def is_raw_verdict(node):
    if isinstance(node, ast.Attribute):
        return node.attr == "verdict"
    return bool(imported_by(node) & WORDS_A_VERDICT)


def places(is_breach, *packages):
    files = [file for package in packages for file in (APP / package).rglob("*.py")]
    assert files
    return [
        f"{file.relative_to(APP)}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if is_breach(node)
    ]


def test_the_web_modules_leave_queries_to_the_packages_below():
    assert places(is_query, "web") == []


def test_what_a_learner_reads_takes_its_verdict_from_reports():
    assert places(is_raw_verdict, "web", "learning") == []
    templates = (APP / "web/templates").rglob("*.html")
    raw = [each.name for each in templates if re.search(r"\w\.verdict\b", each.read_text("utf-8"))]
    assert raw == []


@pytest.mark.parametrize(
    ("is_breach", "source"),
    [
        (is_query, "from sqlalchemy import select"),
        (is_query, "import sqlalchemy"),
        (is_query, "session.add(row)"),
        (is_query, "lambda s: s.scalar(query)"),
        (is_raw_verdict, "submission.verdict"),
        (is_raw_verdict, "from grader.report import Report, explain"),
    ],
)
def test_a_breach_is_noticed(is_breach, source):
    assert any(map(is_breach, ast.walk(ast.parse(source))))
