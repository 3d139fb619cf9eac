"""`ndkata new`: starts an exercise."""

import re
from pathlib import Path

import click

from app.core.errors import OperatorError
from grader.exercise import bundled
from grader.manifest import SLUG_PATTERN
from grader.scaffold import template_files
from grader.text import LANGUAGES, Language


@click.command()
@click.argument("folder", metavar="SLUG", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    "languages",
    type=click.Choice(LANGUAGES),
    multiple=True,
    default=["en"],
    help="The exercise's language. Give it twice for both.",
)
def new(folder: Path, languages: tuple[Language, ...]) -> None:
    """Make the folder SLUG, holding a small exercise that already passes `ndkata check`."""
    if not re.fullmatch(SLUG_PATTERN, folder.name):
        raise click.UsageError("A slug is lower-case letters and digits, joined by hyphens.")
    try:
        folder.mkdir(parents=True)
        for name, text in template_files(languages).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
    except OSError as error:
        raise OperatorError(f"Cannot make {folder}: {error.strerror}.") from error
    shown = f"./{folder}" if str(folder) in bundled() else folder
    click.echo(f"Made {shown}. Edit it, then prove it with: ndkata check {shown}")
