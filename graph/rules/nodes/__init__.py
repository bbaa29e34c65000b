"""Faults of nodes, and of their updates."""
