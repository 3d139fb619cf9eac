"""Who may read a solution."""

from datetime import timedelta

import pytest

from app.models.base import now
from tests.app.assignments.test_assigned_work import hand_in, sees_solution
from tests.app.classes import Class


@pytest.mark.both_databases
def test_on_a_pass_means_only_those_who_pass_even_after_the_close(site, api, clock):
    course = Class.at(site)
    task = course.assign(solutions_open="on_pass", due_at=now() + timedelta(hours=1))
    ada, bob, can = course.join(), course.join(), course.join()
    hand_in(ada)
    assert sees_solution(ada) and not sees_solution(bob)
    clock.advance(hours=2)
    assert sees_solution(ada) and not sees_solution(bob)

    extension = f"{course.api}/assignments/{task.assignment_id}/extensions/{can.member_id}"
    assert api.put(extension, json={"due_at": "2100-01-01T00:00"}).is_success
    hand_in(bob)  # It is practice by now, which is the only way left for him to pass.
    assert sees_solution(bob)
    assert "once you pass this exercise in your assignment" in can.get("/exercises/softmax").text
