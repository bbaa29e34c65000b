"""What will go wrong when manifests are applied, read from them beforehand. Each check is one module."""
