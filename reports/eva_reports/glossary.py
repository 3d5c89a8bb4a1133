"""What each column is called in a page, how it is rounded, and what it means in one line."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd


class Term(NamedTuple):
    heading: str
    definition: str = ""
    style: str = ".1f"  # of a float, as in format(); whole numbers and text are shown as they are


_FINE, _SIGNED = ".3f", "+.2f"
_COR = "Pearson's correlation of predicted and observed {}, as a mean over proteins."
_DEVA = "RMS error of {} over its observed standard deviation, as a mean over proteins; lower is better."
_Q2 = "percentage of residues rightly put above or below their amino acid's mean {}."
_CONTACTS = {"cn": "contact number", "rwco": "residue-wise contact order"}
_STATES = {"h": "helix", "e": "strand", "c": "coil"}

TERMS = {
    "id": Term("Protein"),
    "rank": Term("Rank", "shared with the leader of a group unless a paired bootstrap tells the two apart (5%, Holm)."),
    "eva_rank": Term("EVA rank", "by EVA's looser rule: a gap of one standard error of the mean."),
    "n": Term("n", "number of proteins."),
    "q3": Term("Q3", "percentage of residues in the right state of three, per protein; a set's is their mean."),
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
    "difference": Term("ΔQ3", "difference in the percentage of residues in the right state, in points.", _SIGNED),
    "low": Term("95% from", style=_SIGNED),
    "high": Term("95% to", style=_SIGNED),
    "p": Term("p", "two-sided p-value of the paired bootstrap.", _FINE),
    "other": Term("Other"),
    "q3_other": Term("Other's Q3"),
    "q3_jury": Term("Jury's Q3"),
    "q3_best": Term("Best method's Q3"),
    "q3_without": Term("Q3 without it"),
    "wins": Term("Wins", "proteins on which it has the higher Q3."),
    "proteins_needed": Term("To settle", "about how many proteins would make a difference of this size significant."),
    "shared": Term("Shared", "percentage of its errors where the other is wrong too."),
    "mended": Term("Mended", "percentage of the other's errors where it is right."),
    "both_wrong": Term("Both wrong", "number of residues."),
    "helix_share": Term("Helix", "percentage of residues that the jury calls helix."),
    "strand_share": Term("Strand", "the same for strand."),
    "disputed_share": Term("Disputed", "percentage of residues where a method names another state than the jury."),
    "jury": Term("Jury's Q3"),
    "average": Term("Members' average"),
    "best": Term("Best member's Q3"),
    "proteins_share": Term("Proteins (%)"),
    "residues_share": Term("Residues kept (%)", style=".0f"),
    "share": Term("Share (%)"),
    "share_observed": Term("Observed share (%)"),
    "accuracy": Term("Accuracy", "percentage of those residues that are in the right state, pooled over proteins."),
    "reliability": Term("Reliability", "a method's own index from 0 to 1, else the gap between its two best probabilities.", ".2f"),
    "probability": Term("Probability", "what the method gives the state that it predicts.", ".2f"),
    "ece": Term("ECE", "expected calibration error: mean gap between probability and share right, in ten bins.", _FINE),
    "accuracy_half": Term("Best half", "percentage right among the half of the residues that it rates highest."),
    "accuracy_tenth": Term("Best tenth", "the same among the highest tenth."),
    "info_obs": Term("Information", "mutual information over the entropy of the observed states, from 0 to 1.", _FINE),
    "content_error_h": Term("Content H", "error in a protein's helix content, in points."),
    "content_error_e": Term("Content E", "the same for strand."),
    "class_agreement": Term("Class", "percentage of proteins put in the right structural class by content."),
    "bin_low": Term("Above", style="g"),
    "bin_high": Term("Up to", style="g"),
}  # fmt: skip
for _code, _state in _STATES.items():
    _letter = _code.upper()
    TERMS |= {
        f"mcc_{_code}": Term(f"MCC {_letter}", f"Matthews correlation for {_state}, over pooled residues.", _FINE),
        f"q_obs_{_code}": Term(f"Q%obs {_letter}", f"percentage of observed {_state} that is predicted so (recall)."),
        f"q_prd_{_code}": Term(f"Q%prd {_letter}", f"percentage of predicted {_state} that is right (precision)."),
        f"sov_{_code}": Term(f"SOV {_letter}", f"SOV99 of {_state} segments, as a mean over proteins that have any."),
    }
for _code, _name in _CONTACTS.items():
    TERMS |= {
        f"{_code}_cor": Term(f"{_code.upper()} Cor", _COR.format(_name), _FINE),
        f"{_code}_deva": Term(f"{_code.upper()} DevA", _DEVA.format(_name), _FINE),
        f"{_code}_q2": Term(f"{_code.upper()} Q2", _Q2.format(_name)),
    }


def term(column: str) -> Term:
    return TERMS.get(column) or Term(column.replace("_", " ").capitalize())


def definitions(columns: Iterable[str]) -> list[Term]:
    return [each for each in map(term, columns) if each.definition]


def shown(value: Any, column: str) -> str:
    """A cell as people read it. Pages round here, never in the browser, whose ties fall the other way."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, term(column).style) if isinstance(value, float) else str(value)
