"""The engine's state as the report, the graph and the answer to `why`."""
