"""The parts of a launch that we read. The platform has signed them, but may still err."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import parse_qs

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.assignments import clock

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
VERSION = "1.3.0"
DUE_VARIABLES = {
    "due": "$ResourceLink.submission.endDateTime",
    # To Canvas's staff the first gives the latest date that anyone has, even by an extension.
    "class_due": "$Canvas.assignment.earliestEnrollmentDueAt.iso8601",
}
# Canvas's grade import knows people by this id, which is not the `sub`.
VARIABLES = DUE_VARIABLES | {"canvas_user_id": "$Canvas.user.id"}

Ident = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]
Url = Annotated[str, Field(max_length=4000, pattern=r"^https?://[!-~]+$")]
_ORIGIN = re.compile(r"(https?)://([a-z0-9][a-z0-9._-]{0,252})(:\d{1,5})?(?=[/?#]|\Z)")


def origin_of(url: str | None) -> str | None:
    """Strict, since it goes into a content security policy."""
    if not (found := _ORIGIN.match((url or "").lower())):
        return None
    return found[0].removesuffix(":443" if found[1] == "https" else ":80")


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        """Platforms say "nothing" with null, an empty string or, from PHP, an empty list."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "", [])}


class Place(Part):
    id: Ident
    title: str = ""
    label: str = ""


class Presentation(Part):
    locale: str = ""
    return_url: str = ""


class Product(Part):
    product_family_code: str = ""


class GradeService(Part):
    scope: list[Ident] = []
    lineitem: Url | None = None
    lineitems: Url | None = None


class RosterService(Part):
    context_memberships_url: Url | None = None


class PickerSettings(Part):
    deep_link_return_url: Url
    accept_types: list[Ident] = []
    accept_multiple: bool = False
    data: Any = None


class Launch(Part):
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        alias=f"{LTI}message_type"
    )
    version: Literal["1.3.0"] = Field(alias=f"{LTI}version")
    deployment_id: Ident = Field(alias=f"{LTI}deployment_id")
    target: str = Field("", alias=f"{LTI}target_link_uri")
    sub: Ident | None = None
    name: Any = None
    given_name: Any = None
    family_name: Any = None
    email: Any = None
    roles: list[str] = Field([], alias=f"{LTI}roles")
    context: Place | None = Field(None, alias=f"{LTI}context")
    link: Place | None = Field(None, alias=f"{LTI}resource_link")
    custom: dict[str, Any] = Field({}, alias=f"{LTI}custom")
    product: Product = Field(Product(), alias=f"{LTI}tool_platform")
    presentation: Presentation = Field(Presentation(), alias=f"{LTI}launch_presentation")
    picker: PickerSettings | None = Field(None, alias=f"{DEEP_LINKING}deep_linking_settings")
    grades: GradeService = Field(
        GradeService(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    roster: RosterService = Field(
        RosterService(), alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )

    @property
    def is_picking(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def is_moodle(self) -> bool:
        return self.product.product_family_code == "moodle"

    @property
    def exercise(self) -> str:
        """From a custom parameter, or else from the link's own address."""
        in_address = parse_qs(self.target.partition("?")[2]).get("exercise", [""])[0]
        return str(self.custom.get("exercise") or in_address).strip()

    def time(self, name: str) -> datetime | None:
        """A custom parameter's. A platform that has no date sends the variable's name back."""
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(self.custom.get(name)))
            if moment.tzinfo and moment.year in clock.YEARS:
                return moment
        return None

    @property
    def origins(self) -> set[str]:
        """Where the platform's pages are, which need not be its issuer."""
        addresses = (
            self.presentation.return_url,
            self.picker.deep_link_return_url if self.picker else None,
            self.grades.lineitems or self.grades.lineitem,
            self.roster.context_memberships_url,
        )
        return set(filter(None, map(origin_of, addresses)))
