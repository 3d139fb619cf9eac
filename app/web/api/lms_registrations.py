"""The learning management systems that may launch this site."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from app.core.errors import N_, Refusal
from app.lti import disconnecting, registrations
from app.models.lti import LtiRegistration
from app.web.access import RowId, administrator
from app.web.api.conventions import LIMIT, Limit, Listing
from app.web.api.examples import Shape
from app.web.api.id_pages import IdCursor, page_of
from app.web.dependencies import TheService

router = APIRouter(
    prefix="/lms-registrations", tags=["administration"], dependencies=[Depends(administrator)]
)


class LmsRegistration(Shape):
    id: int
    name: str = Field(examples=["Moodle"])
    issuer: str = Field(examples=["https://moodle.example.edu"])
    client_id: str
    is_active: bool
    courses: int = Field(description="How many it has made here.")
    people: int = Field(description="How many sign in through it.")
    unsent_grades: int = Field(description="How many wait, or have failed.")


@router.get("")
def list_lms_registrations(
    service: TheService, cursor: IdCursor = "", limit: Limit = LIMIT
) -> Listing[LmsRegistration]:
    """Each with what deleting it would cut off."""

    def show(row: LtiRegistration) -> LmsRegistration:
        plain = ("id", "name", "issuer", "client_id", "is_active")
        ties = disconnecting.ties_of(session, row.id)
        return LmsRegistration(**{name: getattr(row, name) for name in plain}, **vars(ties))

    with service.database.read() as session:
        return page_of(
            lambda size: registrations.listing(session, int(cursor or 0), size),
            limit,
            lambda row: row.id,
            show,
        )


@router.delete("/{registration_id}", status_code=204)
def delete_lms_registration(
    service: TheService,
    registration_id: RowId,
    disconnect_courses: Annotated[bool, Query(description="Needed if it has courses.")] = False,
) -> None:
    """Its courses, people and grades stay, but cannot be tied to the LMS again."""
    with service.database.write() as session:
        registrations.get(session, registration_id, lock=True)
        if disconnecting.ties_of(session, registration_id).courses and not disconnect_courses:
            message = N_("This LMS has courses here. To cut them off, set disconnect_courses.")
            raise Refusal(409, "has-courses", message)
        disconnecting.remove(session, registration_id)
