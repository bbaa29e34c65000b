"""Each tool's order of applying manifests, and the checks made before a rollout."""
