"""Faults of the Operator Lifecycle Manager."""
