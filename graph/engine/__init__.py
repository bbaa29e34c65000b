"""What a rule is, when it runs, and the life of a finding."""
