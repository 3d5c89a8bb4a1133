"""RCSB's search, which spares the download of entries that are of no use.

It is asked for the entries that fail, not for those that pass: one that it has yet to index is then not lost.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from eva_jury.core.ids import entry_and_chain
from eva_predictors.services.http import Web

ROWS = 1000
_ID = "rcsb_entry_container_identifiers.entry_id"
_RESOLUTION = "rcsb_entry_info.resolution_combined"  # a list, with a value for each experiment
_METHOD = "exptl.method"

Node = dict[str, Any]


def unfit(
    web: Web, address: str, entries: Sequence[str], resolution: float | None, experiments: Collection[str]
) -> dict[str, str]:
    faults = {"it holds no protein": [_node("rcsb_entry_info.polymer_entity_count_protein", "equals", value=0)]}
    if experiments:
        names = sorted(name.upper() for name in experiments)
        faults[f"its experimental method is not {' or '.join(names)}"] = [
            _node(_METHOD, "exists"),
            _node(_METHOD, "in", value=names, negation=True),
        ]
    if resolution is not None:
        faults[f"its resolution is worse than {resolution:g} Å"] = [
            _node(_RESOLUTION, "greater", value=resolution),
            _node(_RESOLUTION, "less_or_equal", value=resolution, negation=True),
        ]
    among = _node(_ID, "in", value=[entry.upper() for entry in entries])
    reasons: dict[str, str] = {}
    for reason, nodes in faults.items():
        reasons = dict.fromkeys(_hits(web, address, [among, *nodes], len(entries)), reason) | reasons
    return {entry: reasons[entry] for entry in entries if entry in reasons}


def _node(attribute: str, operator: str, **more: object) -> Node:
    return {"type": "terminal", "service": "text", "parameters": {"attribute": attribute, "operator": operator, **more}}


def _hits(web: Web, address: str, nodes: list[Node], most: int) -> Iterator[str]:
    query = {"query": {"type": "group", "logical_operator": "and", "nodes": nodes}, "return_type": "entry"}
    for start in range(0, most, ROWS):
        options = {"paginate": {"start": start, "rows": ROWS}, "sort": [{"sort_by": _ID, "direction": "asc"}]}
        reply = web.post(address, repeatable=True, json=query | {"request_options": options})
        if reply.status == 204:
            return
        yield from reply.parsed(lambda page: [entry_and_chain(hit["identifier"])[0] for hit in page["result_set"]])
        if start + ROWS >= reply.parsed(lambda page: int(page["total_count"])):
            return
