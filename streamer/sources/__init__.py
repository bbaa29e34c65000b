"""Where evidence comes from: a cluster, or a file per format."""
