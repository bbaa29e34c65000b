"""An engine fed from the live source, for tests that wait for a diagnosis."""

import pytest

from streamer.engine import Engine
from streamer.sources.decode import fact_of


class Doctor:
    def __init__(self, tail, settings, release=None):
        self._tail, self._engine, self._read = tail, Engine(settings, release), 0

    def finds(self, rule, *objects, **fields):
        """Wait for a warning or an error that names these objects and has these fields."""

        def found():
            return next(
                (
                    each
                    for each in self._findings()
                    if each.rule == rule and each.severity != "info" and set(objects) <= set(each.objects)
                    if all(getattr(each, name) == value for name, value in fields.items())
                ),
                None,
            )

        try:
            return self._tail.wait(found, f"{rule} of {objects} with {fields}")
        except TimeoutError as error:
            instead = (f"{each.severity} {each.rule} ({each.outcome}): {each.summary}" for each in self._findings())
            pytest.fail("\n".join([str(error), *instead]))

    def _findings(self):
        records = self._tail.records[self._read :]
        self._read += len(records)
        for record in records:
            self._engine.feed(fact_of(record))
        return self._engine.report().findings
