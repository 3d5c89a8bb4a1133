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
from eva_reports.pages import write_page
from eva_reports.parts import Lines, Page, Proteins, Section
from eva_reports.tracks import Tracks, column

_SHARES = ("helix_share", "strand_share", "disputed_share")
_GUIDE = (
    "Votes are the share of the methods that name each state, in that state's colour.",
    "A residue is disputed where at least one method names another state than the jury.",
    "Agreement is the winning share of a jury's vote. It is no confidence: the methods can all be wrong together.",
    "Own reliability is what a method says of itself. The scales of two methods cannot be compared.",
)


def write_consensus(consensus: Consensus, path: Path, *, force: bool = False) -> None:
    tracks = Tracks({consensus.jury: "jury"} | dict.fromkeys(consensus.members, "method"))
    table = pd.concat([_add(tracks, consensus, batch) for batch in batched(consensus.proteins, BATCH)])
    shares = {name: percent(table[name].to_numpy(), table["decided"].to_numpy()) for name in _SHARES}
    columns = [column(values, str(name)) for name, values in table[["id", "length"]].assign(**shares).items()]
    helix, strand, disputed = (table[name].sum() / table["decided"].sum() for name in _SHARES)
    subject = table["id"].iloc[0] if len(table) == 1 else counted(len(table), "protein")
    verdict = (
        f"For {subject}, {consensus.jury} over {', '.join(consensus.members)} predicts {helix:.0%} helix and "
        f"{strand:.0%} strand. The methods disagree at {disputed:.0%} of the residues."
    )
    sections = [
        Section("proteins", "Prediction", "", [Proteins(columns, tracks.packed(), _SHARES, inline=True)]),
        Section("guide", "How to read it", "", [Lines("", _GUIDE)]),
        Section("left-out", "Left out", "", listing("Problems with the input", consensus.problems)),
    ]
    write_page(Page("Consensus prediction", verdict, sections), path, force=force)


def _add(tracks: Tracks, consensus: Consensus, proteins: Sequence[ProteinConsensus]) -> pd.DataFrame:
    """Pack a batch's tracks, and count each protein's residues."""
    verdicts = [protein.verdict for protein in proteins]
    ids, offsets = [each.target for each in verdicts], offsets_of([len(each.states) for each in verdicts])
    answers: dict[str, Sequence[Prediction | None]] = {consensus.jury: verdicts}
    answers |= {name: [protein.members.get(name) for protein in proteins] for name in consensus.members}
    laid = {name: predicted_track([each and (each, None) for each in row], offsets) for name, row in answers.items()}
    votes = sum(laid[name].states == np.arange(3)[:, None] for name in consensus.members)
    disputed, states = np.concatenate([protein.disputed for protein in proteins]), laid[consensus.jury].states
    panel = Panel(ids, [each.sequence or "X" * len(each.states) for each in verdicts], offsets, laid)
    tracks.add(panel, marks={"disputed": disputed}, votes=ratio(votes, votes.sum(axis=0)))
    counts = per_protein_sum(np.array([states == HELIX, states == STRAND, disputed, states != UNKNOWN]), offsets)
    return pd.DataFrame(
        {"id": ids, "length": np.diff(offsets), **dict(zip([*_SHARES, "decided"], counts, strict=True))}
    )
