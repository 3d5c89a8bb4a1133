"""What was left out, and all that is needed to repeat or cite the result."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

from eva_jury.core.states import AS_GIVEN, REDUCTIONS
from eva_jury.core.wording import counted
from eva_jury.scores.significance import LEVEL, RESAMPLES
from eva_jury.study.matching import MIN_COVERAGE
from eva_jury.study.reporting.view import View
from eva_jury.study.roster import REASONS
from eva_reports.parts import Facts, Lines, Prose, Section

_MOST_LINES = 500
_ROST = (
    "Rost B, Baldi P, Barton G, Cuff J, Eyrich VA, Jones D, Karplus K, King R, Pollastri G, Przybylski D (2001). "
    "Simple jury predicts protein secondary structure best. Preprint, CUBIC, Columbia University."
)
_CITATIONS = {
    "Rost et al.": _ROST,
    "Zemla": "Zemla A, Venclovas Č, Fidelis K, Rost B (1999). A modified definition of Sov, a segment-based measure "
    "for protein secondary structure prediction assessment. Proteins 34:220–223.",
    "Matthews": "Matthews BW (1975). Comparison of the predicted and observed secondary structure of T4 phage "
    "lysozyme. Biochim Biophys Acta 405:442–451.",
    "Holm": "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65–70.",
    "Kabsch": "Kabsch W, Sander C (1983). Dictionary of protein secondary structure: pattern recognition of "
    "hydrogen-bonded and geometrical features. Biopolymers 22:2577–2637.",
    "Kinjo": "Kinjo AR, Nishikawa K (2005). Predicting secondary structures, contact numbers, and residue-wise "
    "contact orders of native protein structures from amino acid sequences using critical random networks. "
    "Biophysics 1:67–74.",
}


def left_out(view: View) -> Section:
    proteins = view.evaluation.proteins
    omitted = proteins.loc[~proteins["ranked"], ["id", "left_out", "detail"]].itertuples(index=False)
    lines = [f"{id}: {REASONS[reason]}" + (f" ({detail})" if detail else "") for id, reason, detail in omitted]
    parts = listing("Proteins not ranked", lines) + listing("Problems with the input", view.evaluation.problems)
    return Section(
        "left-out", "Left out", "", parts or [Lines("", ["Nothing: every solved protein and every file counts."])]
    )


def listing(title: str, lines: Sequence[str]) -> list[Lines]:
    more = [f"… and {len(lines) - _MOST_LINES:,} more"] if lines[_MOST_LINES:] else []
    return [Lines(f"{title} ({len(lines):,})", [*lines[:_MOST_LINES], *more])] if lines else []


def methods(view: View) -> Section:
    evaluation, field, paragraph = view.evaluation, view.evaluation.field, _paragraph(view)
    period = [f"{word} {day}" for word, day in (("from", field.since), ("to", field.until)) if day]
    settings = {
        "Reduction": evaluation.reduction,
        "Released": " ".join(period) or "at any time",
        "Training cut-offs": "respected where known" if evaluation.cutoffs else "ignored",
        "Bootstrap": f"{RESAMPLES:,} resamples, seed {evaluation.seed}",
        "Observed": _fingerprint(view, None),
        **{name: version(name) for name in ("eva-jury", "numpy", "scipy", "pandas")},
        "Python": platform.python_version(),
    }
    rows = {label: _described(view, label) for label in field.methods}
    rows |= {
        jury.name: ", ".join([*jury.members, *(f"{witness} (witness)" for witness in jury.witnesses)])
        for jury in evaluation.juries
    }
    cited = [citation for name, citation in _CITATIONS.items() if name in paragraph or citation == _ROST]
    parts = Prose("A paragraph for your paper", paragraph), Facts("Settings and versions", settings)
    return Section("methods", "Methods", "", [*parts, Facts("Methods and juries", rows), Lines("References", cited)])


def _described(view: View, label: str) -> str:
    method = view.evaluation.field.methods[label].method
    facts = [f"version {method.version}" if method.version else "no version given"]
    facts += [f"trained on entries up to {method.cutoff}"] if method.cutoff else []
    return "; ".join(
        [*facts, counted(int(view.scorecard.cards[label].scored.sum()), "protein"), _fingerprint(view, label)]
    )


def _fingerprint(view: View, row: str | None) -> str:
    """Lets two reports show that they rest on the same states, whatever files those came in."""
    return f"states' SHA-256 {view.residues.digests[row].hexdigest()[:12]}" if view.size else "nothing scored"


def _paragraph(view: View) -> str:
    evaluation, field = view.evaluation, view.evaluation.field
    names = [" ".join(filter(None, (each.method.name, each.method.version))) for each in field.methods.values()]
    sentences = [
        f"Predictions by {_joined(names)} were evaluated with eva-jury {version('eva-jury')} on "
        f"{counted(view.size, 'protein chain')} ({counted(int(view.board['residues'].iloc[0]), 'residue')}).",
        _reduction(view),
        "Only residues that were resolved and that every method predicted were scored; a prediction that covered "
        f"under {MIN_COVERAGE:.0%} of a chain's resolved residues counted as missing.",
    ]
    reasons = evaluation.proteins.loc[~evaluation.proteins["ranked"], "left_out"].value_counts(sort=False)
    if len(reasons):
        why = "; ".join(f"{REASONS[str(reason)]}: {count:,}" for reason, count in reasons.items())
        sentences.append(f"Of {counted(field.size, 'chain')}, {reasons.sum():,} did not count ({why}).")
    sentences.append(
        "Q3, SOV99 (Zemla et al. 1999) and BAD are means over chains; correlation coefficients by state "
        "(Matthews 1975) pool all residues."
    )
    if any(card.contacts for card in view.scorecard.cards.values()):
        sentences.append("Contact numbers and orders were scored by Cor and DevA (Kinjo and Nishikawa 2005).")
    if voting := [row for row in view.juries if row not in view.learned]:
        sentences.append(
            f"For {_joined(voting)}, the members voted at each residue by the rules of Rost et al. (2001)."
        )
    for jury in (jury for jury in evaluation.juries if jury.learned):
        consulted = f", with {_joined(jury.witnesses)} as further evidence" if jury.witnesses else ""
        sentences.append(
            f"For {jury.name}, trained models combined the members' outputs{consulted}; each chain was judged only by "
            "models that had seen neither it nor its homologues."
        )
    if evaluation.resampled.groups > 1:
        sentences.append(
            f"Standard errors of Q3 came from a paired bootstrap over chains ({RESAMPLES:,} resamples; identical "
            f"sequences were drawn together), and {1 - LEVEL:.0%} intervals and two-sided tests from Student's t. "
            f"Ranks rest on tests at {LEVEL:.0%}, corrected for the number of pairs (Holm 1979)."
        )
    return " ".join(sentences)


def _reduction(view: View) -> str:
    reduction, name = view.evaluation.reduction, view.evaluation.field.reduction
    if reduction == AS_GIVEN:
        return "Observed structures were given in three states."
    helix, strand = (_joined([*letters]) for letters in REDUCTIONS[name])
    rest = "; some chains were given in three states" if reduction != name else ""
    return (
        f"Of DSSP's states (Kabsch and Sander 1983), {helix} counted as helix, {strand} as strand, "
        f"and the rest as coil{rest}."
    )


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
