"""The shape of an error for a program: RFC 9457."""

from pydantic import BaseModel, Field

MEDIA_TYPE = "application/problem+json"


class Failure(BaseModel):
    """An RFC 9457 problem document."""

    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    code: str = Field(description="A stable name for the cause.", examples=["no-such-exercise"])
    detail: str = Field(examples=["There is no such exercise."])
    errors: dict[str, str] = Field({}, description="What is wrong with each invalid field.")
