from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Unchanging, and strict about names: a misspelt field is an error, not a default."""

    model_config = ConfigDict(frozen=True, extra="forbid")
