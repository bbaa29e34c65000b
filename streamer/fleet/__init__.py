"""Compare two upgrades, or summarise thousands."""
