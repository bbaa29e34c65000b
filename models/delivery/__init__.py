"""What Helm, Argo CD and Flux write: their marks on objects, and the states of a rollout."""
