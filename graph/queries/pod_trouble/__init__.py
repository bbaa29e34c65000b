"""Why a pod is not ready. `symptom` reads only the pod's status. `diagnosis` then finds the cause in other objects."""

from graph.queries.pod_trouble.symptom import Kind, Trouble, trouble_of, unready_since

__all__ = ["Kind", "Trouble", "trouble_of", "unready_since"]
