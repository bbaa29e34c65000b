"""The cluster as the facts so far leave it: objects, their history, Events and coverage."""
