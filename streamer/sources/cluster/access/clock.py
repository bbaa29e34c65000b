"""The server's time. Objects' timestamps are on its clock, so what we observe must be too."""

import time
from email.utils import parsedate_to_datetime

_SLACK = 0.5  # seconds, so that an offset at the edge of the header's resolution does not come and go


class ServerClock:
    def __init__(self) -> None:
        self.offset = 0.0

    def now(self) -> float:
        return time.time() + self.offset

    def compare(self, date: str, sent: float, received: float) -> None:
        """Correct the offset if a Date header, which is cut to the second, rules it out."""
        try:
            stated = parsedate_to_datetime(date).timestamp()
        except ValueError:
            return
        least, most = stated - received, stated + 1 - sent
        if not least - _SLACK <= self.offset <= most + _SLACK:
            self.offset = 0.0 if least <= 0 <= most else least + 0.5
