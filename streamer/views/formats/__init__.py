"""The formats of a report: a module each, with `render(result) -> str`."""
