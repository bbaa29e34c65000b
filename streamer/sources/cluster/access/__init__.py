"""Reaching an API server as kubectl would: configuration, credentials and requests."""
