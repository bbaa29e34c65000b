"""What each rule says of itself, for `rolltrace rules` and for the docs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from graph import rules
from models.words import spell_duration
from streamer.views.text.sheet import Sheet


class Setting(Struct):
    name: str
    default: str
    meaning: str


class Page(Struct):
    name: str
    title: str
    mechanism: list[str]  # a paragraph for each form of the fault
    evidence: str
    remedy: str
    false_alarms: str
    thresholds: list[Setting]

    def sections(self) -> Iterator[tuple[str, list[str]]]:
        yield "Mechanism", self.mechanism
        yield "Evidence", [self.evidence]
        yield "Remedy", [self.remedy]
        yield "False alarms", [self.false_alarms]


def page(name: str) -> Page:
    about = rules.explanations()[name]
    return Page(
        name,
        about.title,
        [_joined(each) for each in (*about.mechanism.split("\n\n"), *rules.variants(name))],
        _joined(about.evidence),
        _joined(about.remedy),
        _joined(about.false_alarms),
        [Setting(each.name, spell_duration(each.default), each.meaning) for each in rules.thresholds(name).values()],
    )


def as_list(pages: Sequence[Page], on_terminal: bool) -> str:
    sheet = Sheet(on_terminal)
    column = max(len(each.name) for each in pages) + 2
    for each in pages:
        sheet.paragraph((each.name.ljust(column), "bold"), each.title)
    sheet.line()
    sheet.line(("`rolltrace rules RULE` explains one.", "dim"))
    return str(sheet)


def as_text(page: Page, on_terminal: bool) -> str:
    sheet = Sheet(on_terminal)
    sheet.paragraph((f"{page.name}: ", "bold"), page.title)
    for heading, paragraphs in page.sections():
        sheet.line()
        sheet.line((heading, "bold"))
        for number, paragraph in enumerate(paragraphs):
            if number:
                sheet.line()
            sheet.paragraph("  ", paragraph)
    if page.thresholds:
        sheet.line()
        sheet.line(("Thresholds", "bold"), f", under [rules.{page.name}] in the --config file")
    for each in page.thresholds:
        sheet.paragraph((f'  {each.name} = "{each.default}"  ', "cyan"), each.meaning)
    return str(sheet)


def as_markdown(pages: Sequence[Page]) -> Iterator[str]:
    yield "| rule | what it finds |\n|---|---|\n" + "\n".join(f"| [{p.name}](#{p.name}) | {p.title} |" for p in pages)
    for each in pages:
        yield f"## {each.name}"
        for heading, paragraphs in each.sections():
            yield f"**{heading}.** " + "\n\n".join(paragraphs)
        if each.thresholds:
            rows = (f"| `{row.name}` | {row.default} | {row.meaning} |" for row in each.thresholds)
            yield "| threshold | default | meaning |\n|---|---|---|\n" + "\n".join(rows)


def _joined(text: str) -> str:
    return " ".join(text.split())
