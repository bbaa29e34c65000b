"""Rollouts that Helm, Argo CD and Flux drive."""
