"""rolltrace's own formats: the recording, which is a SQLite file, and the export, which is its lines."""

from streamer.recording.export import read_export
from streamer.recording.reader import read_recording

__all__ = ["read_export", "read_recording"]
