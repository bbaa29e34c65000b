"""Manifests that are still to be applied: a release, or the output of a tool."""
