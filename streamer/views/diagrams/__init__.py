"""Diagrams. A builder folds the report or the graph into a Picture, and a writer spells that in one language."""

from streamer.views.diagrams.dot import to_dot
from streamer.views.diagrams.images import to_png, to_svg
from streamer.views.diagrams.mermaid import to_mermaid
from streamer.views.diagrams.objects import cause_chain, neighbourhood
from streamer.views.diagrams.release import release_order
from streamer.views.diagrams.rollout import overview

__all__ = ["cause_chain", "neighbourhood", "overview", "release_order", "to_dot", "to_mermaid", "to_png", "to_svg"]
