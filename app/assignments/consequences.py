"""What a change takes from a class, or gives away. It is measured, so no case need be foreseen.

Make a `Survey`, make the change, and ask with the survey's `notices` before the commit.
"""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from app.assignments import clock, editing, standing
from app.assignments.standing import Place, Standing
from app.catalogue.versions import Catalogue
from app.core.consent import Notice
from app.core.errors import N_
from app.models.assignments import Assignment
from app.models.base import now
from app.models.courses import Course

_PAST = N_("The due time, %(time)s (%(zone)s), has already passed.")
_DISCARDED = N_(
    "Learners whose grades will be deleted for good: %(count)s. Their code is kept, as practice."
)
_LOWERED = N_("Learners whose grade will fall: %(count)s.")
_SHUT_OUT = N_("Learners who will no longer be able to hand in an exercise: %(count)s.")
_LESS_TIME = N_("Learners who will have less time: %(count)s.")
_FEWER_ATTEMPTS = N_("Learners who will have fewer attempts left: %(count)s.")
_HIGHER_PENALTY = N_("Learners who will lose more for late work: %(count)s.")
_RELEASED = N_("Learners to whom a solution will open at once: %(count)s.")


class Survey:
    """Of one assignment, or of none before it is made. `slugs` are exercises that it may gain."""

    def __init__(
        self,
        session: Session,
        catalogue: Catalogue,
        course: Course,
        assignment: Assignment | None,
        slugs: Iterable[str] = (),
    ) -> None:
        self._session, self._catalogue, self._course = session, catalogue, course
        self._at = now()  # One moment for both looks, or the time between would pass for a change.
        tasks = editing.tasks_of(session, assignment) if assignment else {}
        offered = editing.assignable(session, course)
        self._exercise_ids = {task.exercise_id for task in tasks.values()}
        self._exercise_ids.update(offered[slug] for slug in slugs if slug in offered)
        self._due_at = assignment.due_at if assignment else None
        self._before = self._look(assignment)

    def notices(self, assignment: Assignment | None) -> list[Notice]:
        """Give it the assignment as it is now, or None once it is deleted."""
        notices = [
            Notice(message, count=len({person for _, person in places}))
            for message, places in _touched(self._before, self._look(assignment)).items()
            if places
        ]
        # Said even of a course with no learners yet, since those who join would find it closed.
        due_at, zone = assignment.due_at if assignment else None, self._course.time_zone
        if due_at and due_at != self._due_at and due_at < self._at:
            notices.insert(0, Notice(_PAST, time=clock.written(due_at, zone), zone=zone))
        return notices

    def _look(self, assignment: Assignment | None) -> Standing:
        subject = self._course, assignment, self._exercise_ids
        return standing.of_class(self._session, self._catalogue, *subject, self._at)


def _touched(before: Standing, after: Standing) -> dict[str, set[Place]]:
    discarded = before.work - after.work
    lowered = {place for place, old in before.points.items() if after.points.get(place, -1) < old}
    both = before.chances.keys() & after.chances.keys()
    chances = [(place, before.chances[place], after.chances[place]) for place in both]
    return {
        _DISCARDED: discarded,
        _LOWERED: lowered - discarded,
        _SHUT_OUT: before.chances.keys() - both,
        _LESS_TIME: {
            p for p, old, new in chances if new.due_at < old.due_at or new.closes_at < old.closes_at
        },
        _FEWER_ATTEMPTS: {p for p, old, new in chances if new.attempts < old.attempts},
        _HIGHER_PENALTY: {p for p, old, new in chances if new.daily_penalty > old.daily_penalty},
        _RELEASED: after.readers - before.readers,
    }
