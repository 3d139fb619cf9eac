"""`ndkata doctor`: tries to break out of this host's sandbox."""

import click
from rich.console import Console

from app.cli.grade import show_progress
from app.core.settings import Settings
from grader.exercise import Exercise, bundled
from sandbox.promises import PROMISES, targets


@click.command()
@click.pass_context
def doctor(context: click.Context) -> None:
    """Test this host's sandbox. Exits with 0 if every promise holds."""
    console = Console(highlight=False)
    results = []

    def note(holds: bool, text: str) -> None:
        results.append(holds)
        console.print("[green]ok[/]    " if holds else "[bold red]FAILED[/]", text)

    folder = next(iter(bundled().values()))
    with (
        Settings.load().open_grader(show_progress, most_slots=1) as grader,
        targets([folder / "solution.py", folder / "checks.py"]) as aimed_at,
    ):
        walls = "seccomp and Landlock" if grader.sandbox.has_landlock else "seccomp, no Landlock"
        console.print(f"Sandbox: {grader.backend} ({walls})")
        for promise in PROMISES:
            note(promise.holds(grader.sandbox, aimed_at), f"A submission {promise.text}")
        exercise = Exercise.from_folder(folder)
        note(grader.grade(exercise, exercise.files["solution.py"]).passed, "A right answer passes")
        note(not grader.grade(exercise, exercise.starter).passed, "A wrong answer does not")
    console.print("This host is ready to grade." if all(results) else "Do not grade on this host.")
    context.exit(0 if all(results) else 1)
