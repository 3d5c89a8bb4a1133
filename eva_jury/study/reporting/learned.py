"""A learned jury: whom it trusts and where, its calibration beside its members', and what it expects to score."""

import numpy as np
import pandas as pd

from eva_jury.core.text import FileNames
from eva_jury.scores.reliability import calibration
from eva_jury.study.learning.trust import MOST_PROTEINS
from eva_jury.study.lineup import SeatedJury
from eva_jury.study.reporting import reliability
from eva_jury.study.reporting.view import View
from eva_reports.figures import learned as figures
from eva_reports.parts import Part, Section, Table

_WITNESS = {"a": "A witness: the jury consults it, but it is no member."}


def section(view: View) -> Section:
    juries = [jury for jury in view.evaluation.juries if jury.learned and view.size]
    names, parts, words = FileNames(), list[Part](), []
    for jury in juries:
        name = "learned" if len(juries) == 1 else names.claim(f"learned-{jury.name}")
        expected = view.scorecard.cards[jury.name].expected_q3
        assert expected is not None
        q3 = view.scorecard.q3([jury.name])[:, 0]
        points = view.ranked[["id"]].assign(expected_q3=expected[view.scorecard.ranked], q3=q3)
        parts += _trust(view, jury, name)
        parts += _calibration(view, jury, name)
        parts.append(figures.expectation(f"{name}-expected", points, jury.name))
        words += [_calibrated(view, jury), _expected(points)]
    if juries:
        words.append("Each protein's verdict comes from models that saw neither it nor its homologues.")
    return Section("learned", "Learned jury", " ".join(words), parts)


def _trust(view: View, jury: SeatedJury, name: str) -> list[Part]:
    table = view.evaluation.trust[view.evaluation.trust["jury"] == jury.name]
    overall = table[table["place"] == "everywhere"].sort_values("weight", ascending=False, kind="stable")
    table = pd.concat(table[table["method"] == voice] for voice in overall["method"])
    sampled = f"From a sample of up to {MOST_PROTEINS} proteins." if view.size > MOST_PROTEINS else ""
    return [
        figures.trust(f"{name}-trust", table[["method", "place", "residues", "weight"]], jury.name, sampled),
        Table(
            f"{name}-disputes",
            f"Whom {jury.name} follows in a dispute",
            sampled,
            overall[["method", "disputed", "followed", "right"]],
            dict.fromkeys(jury.witnesses, "a"),
            _WITNESS if jury.witnesses else {},
        ),
    ]


def _calibration(view: View, jury: SeatedJury, name: str) -> list[Part]:
    given = view.residues.probability
    rows = [row for row in (jury.name, *jury.members, *jury.witnesses) if row in given]
    bins = reliability.binned({row: given[row] for row in rows}, "probability")
    bins = bins.assign(surplus=bins["accuracy"] - 100 * bins["probability"])
    return [figures.calibration(f"{name}-calibration", bins, jury.name, view.cast)] if len(bins) else []


def _calibrated(view: View, jury: SeatedJury) -> str:
    errors = {row: calibration(counts).error for row, counts in view.residues.probability.items() if counts.any()}
    words = f"The probabilities of {jury.name} have a calibration error (ECE) of {errors[jury.name]:.3f}"
    if members := {row: errors[row] for row in jury.members if row in errors}:
        best = min(members, key=members.__getitem__)
        words += f", and those of its best-calibrated member, {best}, {members[best]:.3f}"
    return words + "."


def _expected(points: pd.DataFrame) -> str:
    miss = np.abs(points["expected_q3"] - points["q3"]).mean()
    return (
        f"It expected a Q3 of {points['expected_q3'].mean():.1f} and scored {points['q3'].mean():.1f}; "
        f"on a single protein, it is off by {miss:.1f} points on average."
    )
