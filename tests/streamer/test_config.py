import re
from datetime import timedelta
from pathlib import Path

import pytest

from models.errors import InputError
from streamer.config import load_settings
from tests.graph.rules.openshift.leftover.test_label import labelled

DOCUMENTED = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/configuration.md").read_text(), re.S)[
    0
]


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "r.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "r.toml")

    return load


def test_the_documented_file(load):
    settings = load(DOCUMENTED)
    assert settings.thresholds["late-prerequisite"] == {"warn_after": timedelta(seconds=10)}
    assert (settings.install_patience, len(settings.silences)) == (timedelta(minutes=45), 1)


def test_it_reads_the_same_as_windows_saves_it(load):
    assert load(DOCUMENTED.replace("\n", "\r\n"), "utf-8-sig") == load(DOCUMENTED)


def test_a_silenced_finding_keeps_its_reason_and_explains_nothing(load):
    settings = load('[[silence]]\nrule = "Leftover"\nobject = "Namespace/va*"\nreason = "known"')
    symptom, cause = labelled().report(until=10, settings=settings).findings
    assert (cause.severity, cause.silenced, symptom.caused_by) == ("info", "known", ())


@pytest.mark.parametrize("kind", ["CronJob", "CronJob.batch"])
def test_a_silence_may_give_the_group_of_a_well_known_kind(load, kind):
    [silence] = load(f'[[silence]]\nrule = "stalled-rollout"\nobject = "{kind}/shop/*"\nreason = "known"').silences
    assert silence.covers("stalled-rollout", ("CronJob/shop/report",))
    assert not silence.covers("stalled-rollout", ("Job/shop/report",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour = true", "unknown field `colour`"),
        ("[rules.late-prerequisit]", "did you mean late-prerequisite?"),
        ('[rules.late-prerequisite]\nwarn_afer = "1s"', "did you mean warn_after?"),
        ('[rules.late-prerequisite]\nwarn_after = "soon"', "not a duration"),
        ("[rules.late-prerequisite]\nwarn_after = -1", "not a duration"),
        ('[[silence]]\nrule = "leftover"', "`reason`"),
        ('[[silence]]\nrule = "leftover"\nreason = " "', "needs a reason"),
        ("My settings\n[rules]", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(load, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(DOCUMENTED, "utf-16")
