"""More than one upgrade: two side by side, or thousands in sum."""
