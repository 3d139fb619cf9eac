"""A release's guides, exercise folders and migrations, against today's code."""

from grader.exercise import Exercise
from tests.app.sites import ROOT, database_url, serving
from tests.guides import assert_the_tutorial_works, assert_the_walk_through_works


def test_no_released_migration_has_been_edited(release):
    names = [
        file.relative_to(release.root) for file in release.root.glob("migrations/versions/*.py")
    ]
    assert names
    edited = [n for n in names if (ROOT / n).read_bytes() != (release.root / n).read_bytes()]
    assert edited == [], "databases have run these already, so add a new migration"


def test_its_rest_walk_through_goes_from_a_token_to_a_grade(release, grader, tmp_path):
    with serving(tmp_path, grader) as site:
        assert_the_walk_through_works(release.root, site.url, tmp_path, database_url(tmp_path))


def test_its_tutorial_ends_in_a_sound_exercise(release, grader, tmp_path):
    assert_the_tutorial_works(release.root, tmp_path)


def test_its_exercises_pass_their_references_and_name_their_mistakes(release, grader):
    folders = [file.parent for file in release.root.glob("exercises/*/exercise.toml")]
    assert len(folders) >= 12
    for exercise in map(Exercise.from_folder, folders):
        assert grader.grade(exercise, exercise.files["solution.py"]).passed, exercise.slug
        mistakes = exercise.mistakes.items()
        wrong = sorted((file, id) for id, mistake in mistakes for file in mistake.solutions)
        for file, id in wrong[::10]:  # All of them would take as long as the rest of this folder.
            verdict = grader.grade(exercise, exercise.files[file])
            named = [finding.id for finding in verdict.mistakes]
            assert (verdict.passed, named) == (False, [id]), f"{exercise.slug}/{file}"
