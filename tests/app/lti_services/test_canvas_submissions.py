"""Canvas hears of each submission that counts once, with its real time."""

from datetime import timedelta

import pytest

from app.models.base import now
from tests.app.lti.linked import linked_at
from tests.app.lti.platform_http import Refused
from tests.app.sites import GLOBAL_MAX, RIGHT


@pytest.fixture
def linked(site, canvas):
    with linked_at(site, canvas) as found:
        yield found


def recorded(linked, user):
    linked.settled()
    return linked.link.columns[0].submissions.get(user.sub, [])


def test_a_submission_is_recorded_once_and_an_override_or_a_resend_is_none(site, linked):
    ada = linked.joined()
    first, second = (now().replace(microsecond=0) - timedelta(days=days) for days in (2, 1))
    linked.give(ada, 1)
    assert recorded(linked, ada) == []
    linked.hand_in(site, ada, GLOBAL_MAX, first)
    assert recorded(linked, ada) == [first]
    linked.give(ada, None)
    linked.resend(delivery_id=linked.settled()[0]["id"])
    assert recorded(linked, ada) == [first]
    linked.hand_in(site, ada, RIGHT, second)
    assert (recorded(linked, ada), linked.link.grade(ada)) == ([first, second], 100)


@pytest.mark.parametrize("gets_through", [True, False])
def test_a_repeat_records_it_only_if_the_first_try_did_not(site, linked, gets_through):
    def fail(request):
        if request.path.endswith("/scores"):
            linked.lms.before = None
            if gets_through:
                linked.lms.answer(request)
            raise Refused(504, "Gateway timeout")

    ada, linked.lms.before = linked.joined(), fail
    linked.hand_in(site, ada, RIGHT)
    assert (len(recorded(linked, ada)), linked.states()) == (1, ["delivered"])


def test_used_up_attempts_are_named_and_do_not_stop_an_override(site, linked):
    linked.link.columns[0].allowed_attempts = 0
    linked.hand_in(site, ada := linked.joined(), RIGHT)
    assert "no more attempts" in linked.settled()[0]["reason"]
    linked.give(ada, 9)
    assert (linked.states(), linked.link.grade(ada)) == (["delivered"], 90)
