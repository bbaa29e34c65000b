"""Faults of what Helm, Argo CD and Flux apply."""
