"""The commands: a module each, with a typer function named `command`."""
