"""Partial structs for the kinds that we read, decoded straight from the API's JSON.

A field is here only if something reads it, and none can hold a secret.
"""
