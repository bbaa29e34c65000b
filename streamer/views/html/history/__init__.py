"""What happened to each object. The engine keeps little but the current state, so the page gathers this itself."""

from streamer.views.html.history.collector import History, objects_in

__all__ = ["History", "objects_in"]
