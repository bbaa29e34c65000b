"""What a container's own log says."""
