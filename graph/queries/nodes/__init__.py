"""Questions about nodes: which are NotReady and why, and what a drain has to evict."""
