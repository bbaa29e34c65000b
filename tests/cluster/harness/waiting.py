"""Waiting for a condition, with a limit that a loaded machine meets."""

import time


def wait_for(condition, what, limit=120.0):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + limit
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {limit:.0f} s for {what}")
        time.sleep(0.1)
    return value
