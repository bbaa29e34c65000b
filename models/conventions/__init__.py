"""Kubernetes' API conventions, by which a kind without a profile is read. No module here names a vendor."""
