"""The cluster's state after the facts so far: objects, their history, Events and coverage."""
