"""A course's own exercise as a download, the same from a page and from the API."""

from fastapi import Response

from app.authoring import archives, drafts, publishing
from app.jobs import Service


def download(service: Service, course_id: int, slug: str, version: str) -> Response:
    """With no `version`, the draft."""
    with service.database.read() as session:
        draft = drafts.find(session, course_id, slug)
        content = archives.pack(draft.name, publishing.files_of(session, draft, version))
    headers = {"Content-Disposition": f'attachment; filename="{draft.name}.zip"'}
    return Response(content, headers=headers, media_type="application/zip")
