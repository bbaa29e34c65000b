"""The pages about several runs: `compare` and `fleet`. They are drawn here, and need no script."""
