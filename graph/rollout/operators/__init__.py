"""Which objects are operators, and the state of each one's machines."""
