"""The site's pages: what each shows, and where it lies."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from eva_jury.core.text import FileNames
from eva_jury.core.wording import counted
from eva_reports.figure import Figure
from eva_reports.site.contents import Contents, Standing
from eva_reports.site.trend import trend

PERIODS = {"all": "All time", "year": "Last year", "month": "Last month", "week": "Last week", "blind": "Blind only"}
_LEADERBOARD = ["rank", "method", "n", "q3", "margin", "sov", "bad", "mcc_h", "mcc_e", "blind"]
_COVERAGE = ["method", "cutoff", "predicted", "coverage", "blind", "before_cutoff", "failed"]
_TREND = ["week", "method", "n", "q3", "q3_low", "q3_high"]
_FRONT_WEEKS, _LATEST_ROWS = 104, 200


@dataclass(frozen=True, slots=True, eq=False)
class Listing:
    """A table that is left out if empty. The columns in `scores` are methods, and hold their Q3."""

    title: str
    table: pd.DataFrame
    caption: str = ""
    scores: Sequence[str] = ()


@dataclass(frozen=True, slots=True, eq=False)
class SitePage:
    path: str
    title: str
    verdict: str
    parts: Sequence[Listing | Figure] = ()
    notes: Sequence[str] = ()
    template: str = "site.html"


class Pages:
    """`links` has, by column and then by value, the page that a cell leads to."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        coverage, names, versions = contents.coverage, FileNames(), FileNames()
        self._methods = {name: f"methods/{names.claim(name)}.html" for name in coverage["name"].unique()}
        self._versions = {
            label: f"versions/{versions.claim(f'{name}-{version}')}.html"
            for label, name, version in coverage[["method", "name", "version"]].to_numpy()
            if version or (coverage["name"] == name).sum() > 1
        }
        self.links = {
            "week": {day: f"weeks/{day}.html" for day in {*contents.weeks, *contents.rejections["week"].dropna()}},
            "name": self._methods,
            "method": self._methods | {label: path for label, path in self._versions.items() if "@" in label},
        }
        self.navigation = {_period_path(name): PERIODS[name] for name in PERIODS if name in {"all", *contents.periods}}
        self.navigation |= {f"{name.lower()}.html": name for name in ("Weeks", "Methods", "Coverage", "Downloads")}

    def __iter__(self) -> Iterator[SitePage]:
        yield self._front()
        for name, standing in self._contents.periods.items():
            if name != "all":
                yield self._period(_period_path(name), PERIODS[name], standing)
        yield from self._weeks()
        yield from self._method_pages()
        yield self._coverage()
        yield SitePage("downloads.html", "Downloads", "Every table, unrounded.", template="downloads.html")

    def _front(self) -> SitePage:
        contents = self._contents
        if "all" not in contents.periods:
            verdict = f"Nothing is scored yet. {counted(len(contents.awaiting), 'target')} unsolved."
            return SitePage("index.html", contents.title, verdict, notes=contents.notes)
        page = self._period("index.html", contents.title, contents.periods["all"])
        recent = contents.trend[contents.trend["week"].isin(sorted(contents.weeks)[-_FRONT_WEEKS:])]
        return replace(page, parts=[*page.parts, *_chart(recent)])

    def _period(self, path: str, title: str, standing: Standing) -> SitePage:
        board = standing.leaderboard
        if len(board):
            board = board.assign(margin=board["q3_high"] - board["q3"]).sort_values(
                "q3", ascending=False, kind="stable"
            )
            board = board.loc[board["n"] > 0, [*_LEADERBOARD, "kind"]]
        parts = [
            Listing("Leaderboard", board, f"Proteins released from {standing.first} to {standing.last}."),
            Listing(
                "Not ranked",
                standing.unranked,
                "These share too few proteins with the ranked methods: they joined late, left, or may have been "
                "trained on them. Each is compared with the best ranked method on the proteins that both predict.",
            ),
        ]
        return SitePage(path, title, standing.verdict, parts, [*standing.notes, *self._contents.notes])

    def _weeks(self) -> Iterator[SitePage]:
        contents, summary = self._contents, []
        targets, scores, rejections = map(_by_week, (contents.targets, contents.per_protein, contents.rejections))
        for day, path in sorted(self.links["week"].items(), reverse=True):
            title, standing = f"Week of {day}", contents.weeks.get(day)
            page = self._period(path, title, standing) if standing else SitePage(path, title, "Nothing was admitted.")
            parts = [_proteins(targets[day], scores[day]), Listing("Not admitted", rejections[day])]
            yield replace(page, parts=[*page.parts, *parts])
            summary.append((day, len(targets[day]), len(rejections[day]), *_best(standing)))
        table = pd.DataFrame(summary, columns=["week", "admitted", "rejected", "method", "q3"])
        caption = "A week starts on Wednesday, when the wwPDB releases. The method is that week's best."
        yield SitePage("weeks.html", "Weeks", f"{counted(len(table), 'week')}.", [Listing("Weeks", table, caption)])

    def _method_pages(self) -> Iterator[SitePage]:
        coverage = self._contents.coverage
        for name, path in self._methods.items():
            page = self._method(path, name, versions := coverage[coverage["name"] == name])
            yield page
            for label in filter(self._versions.__contains__, versions["method"]):
                one = versions[versions["method"] == label]
                version = page if len(versions) == 1 else self._method(path, name, one)
                yield replace(version, path=self._versions[label], title=f"{name} {one['version'].iloc[0]}")
        table = coverage[["name", "version", "cutoff", "predicted"]].assign(
            version_page=coverage["method"].map(self._versions)
        )
        yield SitePage(
            "methods.html", "Methods", f"{counted(len(self._methods), 'method')}.", [Listing("Versions", table)]
        )

    def _method(self, path: str, name: str, versions: pd.DataFrame) -> SitePage:
        contents, labels = self._contents, versions["method"]
        weeks, failures = (table[table["method"].isin(labels)] for table in (contents.trend, contents.failures))
        verdict = f"{counted(int(versions['predicted'].sum()), 'prediction')} scored, {versions['blind'].sum()} blind."
        parts = [
            Listing("Coverage", versions[_COVERAGE]),
            Listing("Weeks", weeks[_TREND].iloc[::-1]),
            _failures(failures),
        ]
        return SitePage(path, name, verdict, [*_chart(weeks), *parts])

    def _coverage(self) -> SitePage:
        contents = self._contents
        reasons = contents.rejections["reason"].value_counts().rename("rejected").reset_index()
        verdict = f"{counted(len(contents.targets), 'target')} solved, and {len(contents.awaiting):,} to come."
        parts = [
            Listing("Coverage", contents.coverage[_COVERAGE]),
            _failures(contents.failures),
            Listing("Chains not admitted", reasons, "Each week's page names them."),
        ]
        return SitePage("coverage.html", "Coverage and failures", verdict, parts, contents.notes)


def _period_path(name: str) -> str:
    return "index.html" if name == "all" else f"{name}.html"


def _chart(weeks: pd.DataFrame) -> list[Figure]:
    return [trend(weeks)] if len(weeks) else []


def _failures(failures: pd.DataFrame) -> Listing:
    caption = f"The last {_LATEST_ROWS}; the download has all." if len(failures) > _LATEST_ROWS else ""
    return Listing("Failures", failures.tail(_LATEST_ROWS).iloc[::-1], caption)


def _by_week(table: pd.DataFrame) -> dict[Hashable, pd.DataFrame]:
    rest = table.drop(columns="week")
    return defaultdict(
        lambda: rest.iloc[:0], {day: rest.iloc[rows] for day, rows in table.groupby("week").indices.items()}
    )


def _best(standing: Standing | None) -> tuple[str | None, float | None]:
    rows = standing.leaderboard.to_dict("records") if standing else []
    methods = [(row["method"], row["q3"]) for row in rows if row["kind"] == "method" and row["n"]]
    return max(methods, key=lambda each: each[1], default=(None, None))


def _proteins(targets: pd.DataFrame, scores: pd.DataFrame) -> Listing:
    """A method may be named as one of our columns is, so its own is marked."""
    q3 = scores.pivot(index="id", columns="method", values="q3").add_prefix(":")
    blind = scores[scores["blind"]].groupby("id")["method"].agg(", ".join).rename("blind_by")
    table = targets.join(q3, on="id").join(blind, on="id")
    return Listing("Proteins", table if len(blind) else table.drop(columns="blind_by"), "Each method's Q3.", [*q3])
