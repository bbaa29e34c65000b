"""Pages that work offline, each in one file."""

from streamer.views.html.document import Alarm, Live, page
from streamer.views.html.history import History

__all__ = ["Alarm", "History", "Live", "page"]
