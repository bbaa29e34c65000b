"""The dependency graph, and the rules that find faults in it. No I/O, no clock."""
