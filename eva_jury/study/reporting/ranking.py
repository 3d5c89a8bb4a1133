"""The leaderboard, as Table 1 of Rost et al. (2001), and the tests behind its ranks."""

import pandas as pd

from eva_jury.core.wording import counted
from eva_jury.study.lineup import BEST_PER_PROTEIN
from eva_jury.study.reporting.view import View
from eva_reports.figures import ranking as figures
from eva_reports.parts import Part, Section, Table, Tile

_COLUMNS = ["rank", "method", "n", "q3", "margin", "sov", "bad", "mcc_h", "mcc_e", "eva_rank"]
_WHERE_GIVEN = ["sov94", "sov_refine", "q8", "gap_share"]


def section(view: View, table: Table) -> Section:
    parts: list[Part] = [table]
    if view.evaluation.resampled.groups > 1:
        parts.append(figures.intervals(view.board[["method", "kind", "q3", "q3_low", "q3_high"]]))
    pairs = view.evaluation.pairwise[["method", "other", "difference", "low", "high", "p", "significant"]]
    if view.size and len(pairs):
        parts.append(
            figures.pairwise(pairs.sort_values("method", key=lambda names: names.map(view.rows.index), kind="stable"))
        )
    return Section("leaderboard", "Leaderboard", "", parts)


def leaderboard(view: View, *, best_three: bool = True) -> Table:
    if not view.size:
        caption = "No protein counts for every method, so each is scored on its own."
        own = view.board.loc[view.board["kind"] != "ceiling", ["method", "n_own", "q3_own"]]
        return Table("leaderboard", "Each on its own proteins", caption, own, kinds=view.kinds)
    board = pd.concat([view.board, *(view.residues.best_three.rows() if best_three else [])], ignore_index=True)
    board = board.sort_values("q3", ascending=False, kind="stable").assign(margin=board["q3_high"] - board["q3"])
    optional = [name for name in _WHERE_GIVEN if name in board and board[name].notna().any()]
    optional += ["coverage"] if (board["coverage"] < 100).any() else []
    flags = {
        "a": (board["kind"] == "ceiling", _ceiling(view)),
        "b": (board["picked_on_scored"], _picked(board)),
        "c": (board["trained_on"].gt(0) & board["kind"].ne("ceiling"), "Trained, or has a member that was trained, "
              "on some of these proteins or on close relatives."),
        "d": (board["kind"] == "witness", "A witness: the learned jury consults it, but it is no member."),
    }  # fmt: skip
    used = dict(zip(flags, [(rows, words) for rows, words in flags.values() if rows.any()], strict=False))
    marks = {
        name: ",".join(mark for mark, (rows, _) in used.items() if rows.iloc[at])
        for at, name in enumerate(board["method"])
    }
    return Table(
        "leaderboard",
        f"Scores on {counted(view.size, 'protein')}",
        f"All rows are scored on the same residues. Reduction to three states: {view.evaluation.reduction}.",
        board[_COLUMNS + optional],
        {name: mark for name, mark in marks.items() if mark},
        {mark: words for mark, (_, words) in used.items()},
        dict(zip(board["method"], board["kind"], strict=True)),
    )


def tiles(view: View) -> list[Tile]:
    if not view.size:
        return []
    board, jury = view.board.set_index("method"), view.lead_jury
    best = next(row for row in view.methods if view.kinds[row] == "method")
    found = [Tile("Best method" if len(view.methods) > 1 else "Q3", f"{board['q3'][best]:.1f}", best)]
    found += [Tile("Best jury", f"{board['q3'][jury.name]:.1f}", jury.name)] if jury else []
    if BEST_PER_PROTEIN in board.index:
        found.append(Tile("Best per protein", f"{board['q3'][BEST_PER_PROTEIN]:.1f}", "needs the structure"))
        found.append(Tile("Field's average", f"{board['field_average'][best]:.1f}", "mean Q3 of the methods"))
    return [*found, Tile("Floor", f"{view.evaluation.baseline:.1f}", "one state everywhere")]


def _ceiling(view: View) -> str:
    words = "A ceiling, not a method: picking the best needs the structure."
    outside = [row for row in view.methods if row not in view.evaluation.field.members]
    return f"{words} It leaves out {', '.join(outside)}." if outside else words


def _picked(board: pd.DataFrame) -> str:
    members = " or ".join(board.loc[board["picked_on_scored"], "members"].unique()).replace(",", ", ")
    return f"The best three ({members}) were picked on these same proteins, which flatters their jury; it has no rank."
