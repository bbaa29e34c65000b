"""Faults of order: statements about an edge on which one object needs another."""
