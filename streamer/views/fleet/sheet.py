"""A fleet's summary as one CSV table. The first column says what each row is."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime

from streamer.fleet.summary import Fleet
from streamer.views.terminal import plain

_COLUMNS = [
    *("row", "rule", "subject", "cause", "severity", "version", "runs", "of", "rate", "first_seen", "last_seen"),
    *("operator", "mode", "p50", "p90", "p99", "max", "unfinished", "input", "state", "seconds", "note"),
    "min",
]

_Cell = str | float | datetime | None


def as_csv(fleet: Fleet) -> str:
    sheet = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons cannot start a cell inside a message.
    writer = csv.DictWriter(sheet, _COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in _rows(fleet))
    return sheet.getvalue()


def _cell(value: _Cell) -> _Cell:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if not isinstance(value, str):
        return value
    text = plain(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _rows(fleet: Fleet) -> Iterator[dict[str, _Cell]]:
    for group in fleet.findings:
        named: dict[str, _Cell] = {name: getattr(group.signature, name) for name in ("rule", "subject", "cause")}
        totals = {name: getattr(group, name) for name in ("severity", "runs", "of", "rate", "first_seen", "last_seen")}
        yield named | totals | {"row": "finding", "version": group.versions[0].version, "note": group.example}
        for each in group.versions:
            rate = round(each.runs / each.of, 4)
            yield named | {"row": "version", "version": each.version, "runs": each.runs, "of": each.of, "rate": rate}
    for durations in fleet.operators:
        yield {"row": "operator"} | {name: getattr(durations, name) for name in durations.__struct_fields__}
    for outlier in fleet.outliers:
        took: dict[str, _Cell] = {"seconds": outlier.length.seconds, "unfinished": int(not outlier.length.finished)}
        yield took | {"row": "outlier", "operator": outlier.operator, "input": outlier.input, "p50": outlier.median}
    for run in fleet.runs:
        took = {"seconds": run.length.seconds, "unfinished": int(not run.length.finished)} if run.length else {}
        yield took | {"row": "run", "input": run.input, "mode": run.mode, "state": run.state, "version": run.to_version}
    for failure in fleet.failed:
        yield {"row": "failed", "input": failure.input, "note": failure.reason}
