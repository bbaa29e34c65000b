"""The report as one page that works offline."""

from streamer.views.html.document import page
from streamer.views.html.history import History

__all__ = ["History", "page"]
