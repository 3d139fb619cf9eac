"""A course's people, and their invitations."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from app import tokens
from app.courses import invitations, members
from app.models.courses import Member, Role
from app.web.access import AsAssistant, AsInstructor, RowId
from app.web.api.conventions import NO_CONTROL_CHARACTERS, Caller, CallersLanguage, Limit, Listing
from app.web.api.id_pages import IdCursor, page_of
from app.web.dependencies import TheService
from app.web.links import Link, absolute, invitations_file

router = APIRouter(prefix="/courses/{course_id}", tags=["members"])

Detail = Annotated[str | None, Field(max_length=members.MAX_DETAIL_LENGTH)]


class MemberDetails(BaseModel):
    name: Detail = None
    first_name: Detail = None
    last_name: Detail = None
    student_id: Detail = None
    login: Detail = None
    email: Detail = None
    canvas_id: Detail = None
    section: Detail = None

    def given(self) -> dict[str, str]:
        return self.model_dump(include=set(members.DETAILS), exclude_none=True)


class NewMember(MemberDetails):
    learner: str = Field(
        min_length=1,
        max_length=255,
        pattern=NO_CONTROL_CHARACTERS,
        description="Your own id for the person, as in `POST /submissions`.",
        examples=["student-42"],
    )
    role: Role = "learner"


class MemberChange(MemberDetails):
    role: Role | None = None
    is_active: bool | None = Field(None, description="True brings back someone who was removed.")


class MemberDetail(MemberDetails):
    id: int
    person_id: int
    learner: str | None = Field(description="Your id for the person, if this token has one.")
    username: str | None = Field(description="Null until they have an account.")
    role: Role
    is_active: bool


@router.get("/members")
def list_members(
    service: TheService,
    inside: AsAssistant,
    caller: Caller,
    q: Annotated[str, Query(max_length=200, description="Words of a name, id or address.")] = "",
    cursor: IdCursor = "",
    limit: Limit = 50,
) -> Listing[MemberDetail]:
    """In order of joining, the removed included."""
    course_id, after = inside.course.id, int(cursor or 0)
    with service.database.read() as session:
        ids = sorted(id for id in members.search(session, course_id, q) if id > after)
        return page_of(
            lambda size: members.load(session, course_id, ids[:size]),
            limit,
            lambda member: member.id,
            lambda member: _detail(member, caller.id),
        )


@router.post("/members", status_code=201)
def add_member(
    service: TheService, inside: AsInstructor, caller: Caller, body: NewMember
) -> MemberDetail:
    """Enrols one of this token's learners, who is created on first use."""

    def add(session: Session) -> MemberDetail:
        person = tokens.learner(session, caller, body.learner)
        member = members.add(session, inside.course.id, person, body.role, body.given())
        return _detail(member, caller.id)

    return service.database.write_racing(add)


@router.get("/members/{member_id}")
def get_member(
    service: TheService, inside: AsAssistant, caller: Caller, member_id: RowId
) -> MemberDetail:
    """One person as this course knows them."""
    with service.database.read() as session:
        return _detail(members.get(session, inside.course.id, member_id), caller.id)


@router.patch("/members/{member_id}")
def change_member(
    service: TheService, inside: AsInstructor, caller: Caller, member_id: RowId, body: MemberChange
) -> MemberDetail:
    """What is left out stays. The last instructor cannot be demoted."""
    with service.database.write() as session:
        member = members.change(
            session,
            inside.course.id,
            member_id,
            role=body.role,
            is_active=body.is_active,
            details=body.given(),
        )
        return _detail(member, caller.id)


@router.delete("/members/{member_id}", status_code=204)
def remove_member(service: TheService, inside: AsInstructor, member_id: RowId) -> None:
    """Their work is kept. The last instructor cannot be removed."""
    with service.database.write() as session:
        members.change(session, inside.course.id, member_id, is_active=False)


@router.post("/members/{member_id}/invitation")
def invite_member(
    service: TheService, inside: AsInstructor, request: Request, member_id: RowId
) -> Link:
    """A link for someone with no account, which replaces their earlier ones."""
    with service.database.write() as session:
        return Link(link=absolute(request, invitations.issue_one(session, inside, member_id)))


@router.post("/members/{member_id}/reset-link")
def reset_member(
    service: TheService, inside: AsInstructor, request: Request, member_id: RowId
) -> Link:
    """Only for a learner whose account came from this course, and who is in no other."""
    with service.database.write() as session:
        path = invitations.issue_reset_link(session, inside.course.id, member_id)
    return Link(link=absolute(request, path))


@router.post(
    "/invitations.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def invite_members(
    service: TheService, inside: AsInstructor, request: Request, language: CallersLanguage
) -> Response:
    """A new link for everyone with no account. Earlier links go on working."""
    with service.database.write() as session:
        issued = invitations.issue_all(session, inside)
    return invitations_file(request, issued, language)


def _detail(member: Member, token_id: int) -> MemberDetail:
    person = member.person
    return MemberDetail(
        id=member.id,
        person_id=person.id,
        learner=person.external_id if person.token_id == token_id else None,
        username=person.account.username if person.account else None,
        role=member.role,
        is_active=member.is_active,
        **{name: getattr(member, name) for name in members.DETAILS},
    )
