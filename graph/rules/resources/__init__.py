"""Rules for an object of any kind."""
