"""The timeline's lanes: a tree of releases, operators, workloads and pods, as the page's script reads it."""
