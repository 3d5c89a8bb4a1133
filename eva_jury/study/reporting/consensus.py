"""The page that shows a jury's verdict where no structure is known."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from eva_db.store import BATCH
from eva_jury.core.panel import Panel, offsets_of, per_protein_sum, predicted_track
from eva_jury.core.records import Prediction
from eva_jury.core.states import HELIX, STRAND, UNKNOWN
from eva_jury.core.wording import counted
from eva_jury.scores.measures import percent, ratio
from eva_jury.study.consensus import Consensus, ProteinConsensus
from eva_jury.study.reporting.provenance import listing
from eva_jury.study.sources import batched
from eva_reports.pages import notebook_html, write_page
from eva_reports.parts import Lines, Page, Proteins, Section, Table
from eva_reports.tracks import Tracks, column

_TITLE = "Consensus prediction"
_SHARES = ("helix_share", "strand_share", "disputed_share")
_VOTES = (
    "Votes are the share of the methods that name each state, in that state's colour.",
    "A residue is disputed where at least one method names another state than the jury.",
    "Own reliability is what a method says of itself. The scales of two methods cannot be compared.",
)
_AGREEMENT = (
    "Agreement is the winning share of a jury's vote. It is no confidence: the methods can all be wrong together."
)
_PROBABILITY = "A learned jury's own reliability is its probability of being right, as learned on solved proteins."
_CONTACTS = (
    "CN is the predicted number of residues near each one, high where it is buried. "
    "RWCO sums how far along the chain those neighbours are."
)
_SHOWN_IN_A_NOTEBOOK = 10


def write_consensus(consensus: Consensus, path: Path, *, force: bool = False) -> None:
    tracks = Tracks({consensus.jury: "jury"} | dict.fromkeys(consensus.members, "method"))
    counts = []
    for batch in batched(consensus, BATCH):
        _add(tracks, consensus, batch)
        counts.append(_counts(batch))
    verdict, table = _summary(consensus, pd.concat(counts))
    columns = [column(values, str(name)) for name, values in table.items()]
    guide = [*_VOTES, _PROBABILITY if consensus.learned else _AGREEMENT]
    guide += [_CONTACTS] if any(each.cn is not None or each.rwco is not None for each in consensus.predictions) else []
    sections = [
        Section("proteins", "Prediction", "", [Proteins(columns, tracks.packed(), [*table.columns], inline=True)]),
        Section("guide", "How to read it", "", [Lines("", guide)]),
        Section("left-out", "Left out", "", listing("Problems with the input", consensus.problems)),
    ]
    write_page(Page(_TITLE, verdict, sections), path, force=force)


def consensus_html(consensus: Consensus) -> str:
    """What a notebook shows."""
    verdict, table = _summary(consensus, pd.concat(map(_counts, batched(consensus, BATCH))))
    notes = [f"These are the first {_SHOWN_IN_A_NOTEBOOK}."] if len(table) > _SHOWN_IN_A_NOTEBOOK else []
    part = Table("proteins", "", "", table.head(_SHOWN_IN_A_NOTEBOOK))
    return notebook_html(Page(_TITLE, verdict, [Section("proteins", "", "", [part])], notes))


def _summary(consensus: Consensus, counts: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The verdict in words, and the table of proteins."""
    shares = {name: percent(counts[name].to_numpy(), counts["decided"].to_numpy()) for name in _SHARES}
    expected = {"expected_q3": counts["expected_q3"].to_numpy()} if consensus.learned else {}
    helix, strand, disputed = (counts[name].sum() / counts["decided"].sum() for name in _SHARES)
    subject = counts["id"].iloc[0] if len(counts) == 1 else counted(len(counts), "protein")
    words = (
        f"For {subject}, {consensus.jury} over {', '.join(consensus.members)} predicts {helix:.0%} helix and "
        f"{strand:.0%} strand. The methods disagree at {disputed:.0%} of the residues."
    )
    if consensus.learned:
        words += f" The jury expects a Q3 of {counts['expected_q3'].mean():.1f}."
    return words, counts[["id", "length"]].assign(**shares, **expected)


def _counts(proteins: Sequence[ProteinConsensus]) -> pd.DataFrame:
    """Each protein's residues by kind."""
    verdicts = [protein.verdict for protein in proteins]
    offsets = offsets_of([len(each.states) for each in verdicts])
    states = np.concatenate([each.states for each in verdicts])
    disputed = np.concatenate([protein.disputed for protein in proteins])
    counts = per_protein_sum(np.array([states == HELIX, states == STRAND, disputed, states != UNKNOWN]), offsets)
    table = pd.DataFrame(dict(zip([*_SHARES, "decided"], counts, strict=True)))
    expected = np.array([protein.expected_q3 for protein in proteins], float)
    return table.assign(id=[each.target for each in verdicts], length=np.diff(offsets), expected_q3=expected)


def _add(tracks: Tracks, consensus: Consensus, proteins: Sequence[ProteinConsensus]) -> None:
    verdicts = [protein.verdict for protein in proteins]
    ids, offsets = [each.target for each in verdicts], offsets_of([len(each.states) for each in verdicts])
    answers: dict[str, Sequence[Prediction | None]] = {consensus.jury: verdicts}
    answers |= {name: [protein.members.get(name) for protein in proteins] for name in consensus.members}
    laid = {
        name: predicted_track([(each, None) if each else None for each in row], offsets)
        for name, row in answers.items()
    }
    votes = np.sum([laid[name].states == np.arange(3)[:, None] for name in consensus.members], axis=0)
    disputed = np.concatenate([protein.disputed for protein in proteins])
    panel = Panel(ids, [each.sequence or "X" * len(each.states) for each in verdicts], offsets, laid)
    tracks.add(panel, marks={"disputed": disputed}, votes=ratio(votes, votes.sum(axis=0)))
