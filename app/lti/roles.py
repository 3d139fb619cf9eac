"""What a platform's roles make someone in a course. Only the course's own roles count."""

from collections.abc import Iterable

from app.models.courses import Role

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ADMINISTRATOR = "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"
_ASSISTANT = f"{MEMBERSHIP}/Instructor#TeachingAssistant"


def in_course(roles: Iterable[str]) -> Role | None:
    """None for someone who neither teaches nor studies it: an observer, or a site's manager."""
    # Moodle's roster has the bare names. Institution and system roles keep their prefix.
    held = {role.removeprefix(f"{MEMBERSHIP}#") for role in roles}
    if "Instructor" in held:
        return "assistant" if _ASSISTANT in held else "instructor"
    # Open edX's forum helpers are learners who also have the assistant's sub-role.
    return "learner" if "Learner" in held else None


def may_pick(roles: Iterable[str]) -> bool:
    """Whether they may see the picker. The platform decides who edits; we only bar learners."""
    return in_course(roles) != "learner"
