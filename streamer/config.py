"""Read the configuration file."""

import tomllib
from collections.abc import Collection
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path

import msgspec

from graph.rules import explanations, thresholds
from models.errors import InputError
from models.kinds import kind_spelled
from models.settings import Settings, Silence
from models.words import listing, parse_duration

_LARGEST = 2**20
_Duration = str | int | float


class ConfigFile(msgspec.Struct, forbid_unknown_fields=True):
    rules: dict[str, dict[str, _Duration]] = {}
    silence: tuple[Silence, ...] = ()
    install_patience: _Duration | None = None


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST + 1)
        if len(text) > _LARGEST:
            raise InputError("a configuration file holds at most 1 MiB")
        return _settings(msgspec.convert(tomllib.loads(text), ConfigFile))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8, which TOML must be; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except (ValueError, InputError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}") from None


def known_rule(name: str) -> str:
    return _known(name, explanations(), "a rule")


def _settings(file: ConfigFile) -> Settings:
    limits: dict[str, dict[str, timedelta]] = {}
    for spelled, values in file.rules.items():
        rule = known_rule(spelled)
        for key, value in values.items():
            name = _known(key, thresholds(rule), f"a threshold of {rule}")
            limits.setdefault(rule, {})[name] = parse_duration(str(value))
    if any(not each.reason.strip() for each in file.silence):
        raise InputError("a silence needs a reason")
    silences = tuple(Silence(known_rule(each.rule), each.reason, _as_reported(each.object)) for each in file.silence)
    if file.install_patience is None:
        return Settings(limits, silences)
    return Settings(limits, silences, parse_duration(str(file.install_patience)))


def _as_reported(pattern: str) -> str:
    """Reports leave out the group of a well-known kind, but `CronJob.batch/shop/*` must match too."""
    spelled, slash, rest = pattern.partition("/")
    kind = kind_spelled(spelled)
    return f"{kind.label}{slash}{rest}" if kind and "." in spelled else pattern


def _known(spelled: str, names: Collection[str], what: str) -> str:
    name = spelled.strip().lower()
    if name in names:
        return name
    close = get_close_matches(name, names, n=1)
    hint = f"did you mean {close[0]}?" if close else f"there are {listing(names, 30)}" if names else "it has none"
    raise InputError(f"{spelled!r} is not {what}; {hint}")
