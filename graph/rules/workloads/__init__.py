"""Faults of workloads and other resources that do not come up."""
