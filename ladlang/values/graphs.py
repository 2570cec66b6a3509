"""NetworkX graphs as values, recognised without importing NetworkX."""

from abc import ABC
from typing import Any

from ladlang.values.text import plural


class Graph(ABC):  # noqa: B024 (it only recognises classes)
    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return hasattr(other, "adjlist_outer_dict_factory")


def graph_summary(graph: Any) -> str:
    return f"a graph of {plural(graph.number_of_nodes(), 'node')} and {plural(graph.number_of_edges(), 'edge')}"


def graph_parts(graph: Any) -> dict[str, Any]:
    return {
        "directed": graph.is_directed(),
        "nodes": [{"id": node, **fields} for node, fields in graph.nodes(data=True)],
        "edges": [{"source": source, "target": target, **fields} for source, target, fields in graph.edges(data=True)],
    }
