"""Which nodes to evaluate again when a budget changes. One budget can hold thousands of them."""

from collections.abc import Hashable, Iterable

from models.refs import Ref


class Subscriptions:
    def __init__(self) -> None:
        self._nodes: dict[Hashable, dict[Ref, None]] = {}
        self._topics: dict[Ref, set[Hashable]] = {}

    def of(self, topic: Hashable) -> dict[Ref, None]:
        return self._nodes.get(topic, {})

    def replace(self, node: Ref, topics: Iterable[Hashable]) -> None:
        old, new = self._topics.pop(node, set()), set(topics)
        for topic in old - new:
            del self._nodes[topic][node]
            if not self._nodes[topic]:
                del self._nodes[topic]
        for topic in new - old:
            self._nodes.setdefault(topic, {})[node] = None
        if new:
            self._topics[node] = new
