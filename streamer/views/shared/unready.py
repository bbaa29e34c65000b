"""The unready custom resources that keep `--until-complete` and `--fail-on` from reporting success."""

from models.report import Report, Resource, Severity
from models.status import FAILED, NOT_READY


def unready_resources(report: Report) -> list[Resource]:
    """The failed ones come first, whether or not they have a finding yet. Silenced ones are left out."""
    lasting = [each for each in report.findings if not each.until]
    told = {each.object for each in report.not_ready}
    told |= {each.subject for each in lasting if each.severity is not Severity.INFO}
    told -= {each.subject for each in lasting if each.silenced}
    found = (each for each in report.resources if each.status in NOT_READY and each.object in told)
    return sorted(found, key=lambda each: each.status is not FAILED)
