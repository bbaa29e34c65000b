"""What must come before what, and the rules that judge it. Pure: no I/O, no clock."""
