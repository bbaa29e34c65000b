"""Views format a report. They hold no diagnosis."""
