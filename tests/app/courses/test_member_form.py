"""A member's page that was left open undoes nothing in silence."""

import pytest

from tests.app.classes import Class
from tests.app.lti.questions import agree, asked, seen_in


@pytest.fixture
def opened(site):
    """An instructor, the address of a member's page, and its form as it was first shown."""
    course = Class.at(site)
    with course.join("instructor") as teacher, course.join("assistant", name="Ada") as ada:
        page = f"{course.pages}/people/{ada.member_id}"
        yield (
            teacher,
            page,
            {"name": "Ada", "role": "assistant", "seen": seen_in(teacher.get(page))},
        )


def test_a_stale_form_keeps_a_newer_role_even_after_a_refusal(opened):
    teacher, page, form = opened
    teacher.post(page, data=form | {"role": "learner"})
    refused = teacher.post(page, data=form | {"email": "ada"})
    assert 'value="ada"' in refused.text
    teacher.post(page, data=form | {"email": "ada@example.edu", "seen": seen_in(refused)})
    saved = teacher.get(page).text
    assert 'value="learner" selected' in saved and "ada@example.edu" in saved


def test_two_changes_to_one_value_are_asked_about_in_the_readers_language(opened):
    teacher, page, form = opened
    teacher.post(page, data=form | {"role": "learner"})
    teacher.headers["Accept-Language"] = "tr"
    question = teacher.post(page, data=form | {"role": "instructor"})
    assert "“Öğrenci” olarak değişti" in asked(question)
    agree(teacher, question)
    assert 'value="instructor" selected' in teacher.get(page).text


@pytest.mark.parametrize("link", ["invitation", "reset-link"])
def test_a_link_that_can_no_longer_be_given_is_refused_on_the_members_own_page(opened, link):
    teacher, page, _ = opened
    refused = teacher.post(f"{page}/{link}")
    assert (
        refused.is_client_error and 'role="alert"' in refused.text and 'value="Ada"' in refused.text
    )
