"""A submission to a course's assignment, as staff see it."""

from fastapi import APIRouter
from pydantic import Field

from app.gradebook import work
from app.submissions import reports
from app.web.access import AsAssistant
from app.web.api.conventions import Caller, CallersLanguage
from app.web.api.examples import Shape
from app.web.api.submissions import SubmissionDetail, describe
from app.web.dependencies import TheService
from grader.report import Report, explain

router = APIRouter(prefix="/courses/{course_id}/submissions", tags=["submissions"])


class EarlierResult(Shape):
    regrade_id: int = Field(description="The regrade that replaced it.")
    version: str
    report: Report


class CourseSubmissionDetail(SubmissionDetail):
    code: str
    fault: str | None = Field(description="Why the status is `internal`.")
    earlier: list[EarlierResult] = Field(description="Newest first.")


@router.get("/{id}")
def get_course_submission(
    service: TheService, inside: AsAssistant, caller: Caller, language: CallersLanguage, id: str
) -> CourseSubmissionDetail:
    """With its code, its report, and the results that regrades have replaced."""
    with service.database.read() as session:
        submission = work.submission(session, inside.course.id, id)
        exercise = reports.version_for(session, service.catalogue, submission).exercise
        whose = submission.person_id, submission.task_id
        earlier = []
        for regrade, result in work.earlier_results(session, id):
            assert result.old_version_id and result.before
            old = service.catalogue.version(session, result.old_version_id)
            before, old = reports.as_told(session, service.catalogue, result.before, old, *whose)
            report, version = explain(before, old.exercise, language), old.exercise.version
            earlier.append(EarlierResult(regrade_id=regrade.id, version=version, report=report))
    verdict = submission.verdict
    return CourseSubmissionDetail(
        **dict(describe(caller, submission, exercise, language)),
        code=submission.code,
        fault=verdict.fault if verdict else None,
        earlier=earlier,
    )
