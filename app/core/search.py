"""Finding exercises by words, tag and difficulty."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from app.core.errors import N_
from grader.exercise import Exercise

DIFFICULTIES = {"easy": N_("Easy"), "medium": N_("Medium"), "hard": N_("Hard")}
_TAGS = {
    "boosting": N_("Boosting"),
    "broadcasting": N_("Broadcasting"),
    "classes": N_("Classes"),
    "clustering": N_("Clustering"),
    "decision-trees": N_("Decision trees"),
    "distances": N_("Distances"),
    "ensembles": N_("Ensembles"),
    "gradients": N_("Gradients"),
    "indexing": N_("Indexing"),
    "masks": N_("Masks"),
    "neural-networks": N_("Neural networks"),
    "numerical-stability": N_("Numerical stability"),
    "preprocessing": N_("Preprocessing"),
}


def tag_name(tag: str, translate: Callable[[str], str]) -> str:
    """An author may make up a tag, which is then shown as it is."""
    return translate(_TAGS[tag]) if tag in _TAGS else tag


def fold(text: str) -> str:
    """Drops case and accents, and makes one letter of I, İ, ı and i."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("ı", "i")
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@dataclass(frozen=True)
class Search:
    words: str = ""
    tag: str = ""
    difficulty: str = ""

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.tag or self.difficulty)

    def finds(self, exercise: Exercise, translate: Callable[[str], str]) -> bool:
        """Words are sought in both languages, since Turkish courses use English terms too."""
        manifest = exercise.manifest
        if self.tag not in ("", *manifest.tags) or self.difficulty not in ("", manifest.difficulty):
            return False
        parts = [exercise.slug, *manifest.title.values(), *manifest.summary.values()]
        parts += [*manifest.functions, *manifest.tags]
        parts += [tag_name(tag, translate) for tag in manifest.tags]
        text = fold(" ".join(parts))
        return all(word in text for word in fold(self.words).split())
