"""What each column is called in a page, how it is rounded, and what it means in one line."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd


class Term(NamedTuple):
    heading: str
    definition: str = ""
    style: str = ".1f"  # of a float, as in format(); whole numbers and text are shown as they are
    family: str = ""  # columns that share a definition are defined once, under this name


_FINE, _SIGNED = ".3f", "+.2f"
_BY_STATE = {
    "mcc": Term("MCC", "Matthews correlation for helix (H), strand (E) or coil (C), over pooled residues.", _FINE),
    "q_obs": Term("Q%obs", "percentage of the residues observed in a state that are predicted in it (recall)."),
    "q_prd": Term("Q%prd", "percentage of the residues predicted in a state that are right (precision)."),
    "sov": Term("SOV", "SOV99 of one state's segments; mean over the proteins that have any."),
    "content_error": Term(
        "Content", "error in a protein's share of helix (H) or strand (E), in points; mean over proteins."
    ),
}
_OF_CONTACTS = {
    "cor": Term("Cor", "Pearson's correlation of predicted and observed values; mean over proteins.", _FINE),
    "deva": Term("DevA", "RMS error over the observed standard deviation, lower is better; mean over proteins.", _FINE),
    "q2": Term("Q2", "percentage of residues rightly put above or below their amino acid's mean."),
}

TERMS = {
    "id": Term("Protein"),
    "rank": Term("Rank", "shared with the leader of a group unless a paired bootstrap tells the two apart (5%, Holm)."),
    "eva_rank": Term("EVA rank", "by EVA's looser rule: a gap of one standard error of the mean."),
    "n": Term("n", "number of proteins."),
    "q3": Term("Q3", "percentage of a protein's residues in the right state; of several proteins, the mean."),
    "q3_low": Term("95% from"),
    "q3_high": Term("95% to"),
    "margin": Term("±95%", "half the width of the bootstrap interval of Q3."),
    "q8": Term("Q8", "percentage of residues in the right state of eight."),
    "sov": Term("SOV99", "overlap of predicted and observed segments, from 0 to 100 (Zemla et al. 1999)."),
    "sov94": Term("SOV94", "segment overlap as first defined (Rost et al. 1994); it can pass 100."),
    "sov_refine": Term("SOV_refine", "segment overlap as refined by Liu and Wang (2018)."),
    "bad": Term("BAD", "percentage of residues where helix and strand are confused; lower is better."),
    "coverage": Term("Coverage", "percentage of the solved proteins that it predicts."),
    "n_own": Term("Own proteins", "number of proteins that it predicts."),
    "q3_own": Term("Q3 on them", "mean percentage of residues in the right state; no two rows can be compared."),
    "gap_share": Term("Gap taken", "percentage of the way from a jury's best member to its best per protein.", ".0f"),
    "expected_q3": Term("Expected Q3", "a learned jury's mean probability of being right, as a percentage."),
    "weight": Term(
        "Weight", "a method's share (%) of how far the jury's probabilities move when one is silenced.", ".0f"
    ),
    "disputed": Term("Disputed", "number of residues on which the methods differ."),
    "followed": Term("Followed", "percentage of those where the jury names this method's state."),
    "right": Term("Right", "percentage of those where this method is right."),
    "difference": Term("ΔQ3", "difference in the percentage of residues in the right state, in points.", _SIGNED),
    "low": Term("95% from", "the bootstrap interval of the difference.", _SIGNED, "95% from, to"),
    "high": Term("95% to", style=_SIGNED),
    "p": Term("p", "two-sided p-value of the paired bootstrap.", _FINE),
    "other": Term("Other"),
    "q3_other": Term("Other's Q3"),
    "q3_jury": Term("Jury's Q3"),
    "q3_best": Term("Best method's Q3"),
    "q3_without": Term("Q3 without it"),
    "wins": Term("Wins", "proteins on which it has the higher Q3; ties and losses likewise."),
    "proteins_needed": Term("To settle", "about how many proteins would make a difference of this size significant."),
    "shared": Term("Shared", "percentage of its errors where the other is wrong too."),
    "mended": Term("Mended", "percentage of the other's errors where it is right."),
    "both_wrong": Term("Both wrong", "number of residues."),
    "helix_share": Term("Helix (%)", "percentage of residues that the jury calls helix."),
    "strand_share": Term("Strand (%)", "the same for strand."),
    "disputed_share": Term("Disputed (%)", "percentage of residues where a method names another state than the jury."),
    "jury": Term("Jury's Q3"),
    "average": Term("Members' average"),
    "best": Term("Best member's Q3"),
    "proteins_share": Term("Proteins (%)"),
    "residues_share": Term("Residues kept (%)", style=".0f"),
    "share": Term("Share (%)"),
    "share_observed": Term("Observed share (%)"),
    "accuracy": Term("Accuracy", "percentage of those residues that are in the right state, pooled over proteins."),
    "reliability": Term(
        "Reliability",
        "a method's own index, else the gap between its top probabilities.",
        ".2f",
    ),
    "probability": Term("Probability", "what the method gives the state that it predicts.", ".2f"),
    "surplus": Term("Accuracy less probability", style="+.1f"),
    "ece": Term("ECE", "expected calibration error: mean gap between probability and share right, in ten bins.", _FINE),
    "accuracy_half": Term("Best half", "percentage right among the half of the residues that it rates highest."),
    "accuracy_tenth": Term("Best tenth", "the same among the highest tenth."),
    "info_obs": Term("Information", "mutual information over the observed states' entropy; mean over proteins.", _FINE),
    "class_agreement": Term("Class", "percentage of proteins put in the right structural class by content."),
    "bin_low": Term("Above", style="g"),
    "bin_high": Term("Up to", style="g"),
}
TERMS |= {
    f"{name}_{state.lower()}": each._replace(heading=f"{each.heading} {state}", family=each.heading)
    for name, each in _BY_STATE.items()
    for state in "HEC"
}
TERMS |= {
    f"{kind.lower()}_{name}": each._replace(heading=f"{kind} {each.heading}", family=each.heading)
    for name, each in _OF_CONTACTS.items()
    for kind in ("CN", "RWCO")
}


def term(column: str) -> Term:
    return TERMS.get(column) or Term(column.replace("_", " ").capitalize())


def definitions(columns: Iterable[str]) -> dict[str, str]:
    return {each.family or each.heading: each.definition for each in map(term, columns) if each.definition}


def shown(value: Any, column: str) -> str:
    """A cell as people read it. Pages round here, never in the browser, whose ties fall the other way."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if column == "p" and value < 0.001:
        return "<0.001"
    return format(value, term(column).style) if isinstance(value, float) else str(value)
