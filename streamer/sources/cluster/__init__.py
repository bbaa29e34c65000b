"""A live cluster as a source. Start reading at `source.py`."""
