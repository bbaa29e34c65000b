"""What keeps a pod from being ready. `symptom` reads the pod alone; `diagnosis` asks the stage at which it stops."""

from graph.queries.pod_trouble.symptom import Kind, Trouble, trouble_of, unready_since

__all__ = ["Kind", "Trouble", "trouble_of", "unready_since"]
