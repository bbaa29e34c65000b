"""A live cluster as a source. `source.py` is the way in."""
