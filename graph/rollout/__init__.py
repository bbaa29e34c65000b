"""How a rollout goes: operators, nodes, stages, progress and the critical path."""
