"""The gradebook as a download, the same from a page and from the API."""

from typing import Annotated

from fastapi import Query, Response

from app.core import spreadsheets
from app.gradebook import exports, grid
from app.jobs import Service
from app.web.language import translations
from grader.text import Language

Words = Annotated[str, Query(max_length=200, description="Part of a name, an e-mail or an id.")]
Section = Annotated[str, Query(max_length=1000, description="Only the learners of this section.")]


def download(
    service: Service,
    course_id: int,
    format: exports.Format,
    language: Language,
    words: str,
    section: str,
) -> Response:
    with service.database.read() as session:
        learners = grid.matching(grid.learners(session, course_id), words, section)
        table = grid.load(session, service.catalogue, course_id, learners)
        ids = exports.moodle_ids(session, course_id)
    content = exports.export(table, format, language, translations(language).gettext, ids)
    ending = {"plain": ".csv", "xlsx": ".xlsx"}.get(format, f"-{format}.csv")
    headers = {"Content-Disposition": f'attachment; filename="gradebook-{course_id}{ending}"'}
    kind = spreadsheets.XLSX_TYPE if format == "xlsx" else spreadsheets.CSV_TYPE
    return Response(content, headers=headers, media_type=kind)
