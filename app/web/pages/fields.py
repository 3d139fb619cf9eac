"""What forms and links send to a page."""

from typing import Annotated

from fastapi import Form, Query

Field = Annotated[str, Form()]
Secret = Annotated[str, Query(alias="t")]
"""That of a one-time link or a join link."""
