"""The novelty filter: a chain is new if no known chain is its relative."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from eva_jury.core.ids import entry_and_chain
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Target
from eva_predictors.crn.threads import in_order
from eva_predictors.novelty.rule import Relative, Rule

__all__ = ["Relative", "Rule", "screen"]

_USUAL_RULE = Rule()
_IN_REFERENCE = "in the reference"


def screen(
    candidates: Sequence[Target],
    earlier: Mapping[str, str],
    reference: Path | None = None,
    *,
    rule: Rule = _USUAL_RULE,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[Relative | None]:
    """For each candidate a relative, or None if it is new.

    Relatives are sought in `earlier` (sequences by id), in the `reference` FASTA file, and among the candidates before
    it, new or not: so give the best first.
    """
    if not candidates:
        return []
    from eva_predictors.novelty.reference import read_reference
    from eva_predictors.novelty.search import Chains, Query, Shortlists

    known = [Chains("an earlier target", earlier.items())]
    if reference is not None:
        known.append(Chains(_IN_REFERENCE, read_reference(reference)))
    shortlists = [Shortlists(chains) for chains in known]

    def among_known(sequence: str) -> tuple[Query, Relative | None]:
        query = Query(sequence, rule)
        found = (each for pair in zip(known, shortlists, strict=True) for each in query.relatives(*pair))
        return query, next(found, None)

    searches = in_order(among_known, dict.fromkeys(each.sequence for each in candidates), threads)
    before = Chains("of the same week")
    rejected: dict[str, Relative] = {}
    verdicts: list[Relative | None] = []
    for candidate in candidates:
        sequence = candidate.sequence
        if sequence not in rejected:
            query, relative = (Query(sequence, rule), None) if sequence in before.ids else next(searches)
            if relative := relative or next(query.relatives(before), None):
                rejected[sequence] = relative
            before.add(candidate.id, sequence)
        verdicts.append(rejected.get(sequence))
        progress("Checking novelty", len(verdicts), len(candidates))
    _warn_of_own_entries(candidates, verdicts, reference)
    return verdicts


def _warn_of_own_entries(candidates: Sequence[Target], verdicts: Sequence[Relative | None], path: Path | None) -> None:
    for candidate, relative in zip(candidates, verdicts, strict=True):
        entry = entry_and_chain(candidate.id)[0]
        if relative and relative.where == _IN_REFERENCE and entry_and_chain(relative.id)[0] == entry:
            message = "%s holds %s itself, which is therefore not new; a reference should be older than the targets"
            logging.getLogger("eva_jury").warning(message, path, candidate.id)
            return
