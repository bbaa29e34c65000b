"""An axis of elapsed time. Places are percentages, so that one drawing fits a screen, a phone and paper."""

from typing import NamedTuple

from streamer.views.fleet.layout import spell_seconds

_MOST_TICKS = 5
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)
_DAY = 86400


class Axis(NamedTuple):
    seconds: float  # the longest time that it must hold

    def x(self, seconds: float) -> str:
        return f"{97 * max(0, seconds) / max(self.seconds, 1):.2f}%"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        least = self.seconds / _MOST_TICKS
        step = next((each for each in _STEPS if each >= least), (int(least // _DAY) + 1) * _DAY)
        return [(self.x(at), spell_seconds(at) if at else "0") for at in range(0, int(self.seconds) + 1, step)]
