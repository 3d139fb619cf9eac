"""A study is made once, and never used for anything that it does not fit."""

import pytest

from grader.exercise import Exercise
from grader.grading import MODULES, Ceiling, Grader
from grader.studies import StudyFolder


@pytest.fixture
def graded_anew(grader, base_image, tmp_path, softmax):
    """Grades in a new grader, as after a restart, and gives the stored studies' files."""

    def grade(exercise=softmax, folder=tmp_path, **options):
        studies = StudyFolder(folder)
        with Grader(
            grader.backend, slots=1, base_image=base_image, studies=studies, **options
        ) as new:
            verdict = new.grade(exercise, softmax.files["mistakes/global-max.py"])
        assert [mistake.id for mistake in verdict.mistakes] == ["global-max"]
        return {path: path.stat().st_ino for path in tmp_path.iterdir()}

    return grade


def test_a_study_is_stored_for_its_owner_and_not_made_again(graded_anew):
    stored = graded_anew()
    assert [path.stat().st_mode & 0o777 for path in stored] == [0o600]
    assert graded_anew() == stored


def test_another_version_limit_or_grader_has_a_study_of_its_own(graded_anew, softmax, monkeypatch):
    graded_anew()
    edited = Exercise.from_files("softmax", {**softmax.files, "statement.en.md": "New."})
    assert len(graded_anew(edited)) == 2
    assert len(graded_anew(ceiling=Ceiling(cpu_seconds=1))) == 3
    monkeypatch.setattr("grader.grading.MODULES", (*MODULES, "colorsys"))
    assert len(graded_anew()) == 4


def test_a_damaged_study_or_a_folder_that_cannot_be_written_only_costs_time(graded_anew):
    (path,) = graded_anew()
    path.write_bytes(path.read_bytes()[:100])
    graded_anew()
    assert path.stat().st_size > 100
    graded_anew(folder=path / "not a folder")
