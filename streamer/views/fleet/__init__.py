"""A comparison and a fleet's summary, as text and CSV."""
