"""What is shown while time passes: a screen on a terminal, and lines elsewhere."""
