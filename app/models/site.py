"""What an administrator has chosen for the whole site."""

from sqlalchemy.orm import Mapped

from app.models.base import Base, Id


class SiteSettings(Base):
    """One row, or none while every setting has its default."""

    __tablename__ = "site_settings"

    id: Mapped[Id]
    sign_up_is_open: Mapped[bool]
