"""Data types: objects, facts, the cluster's state and the report. No I/O, no clock, no graph library."""
