"""Faults of OpenShift's own update."""
