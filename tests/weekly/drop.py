"""A drop folder, an inbox and a configuration, filled a week at a time."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from eva_jury import Study, decode
from tests.records import noisy_field, sequence_of

FIRST = date(2024, 1, 3)  # a Wednesday
RATES = {"good": 0.1, "fair": 0.2, "poor": 0.3}


def wednesday(week):
    return FIRST + timedelta(weeks=week)


def made_up(week, chains=6, rates=RATES):
    """A week's targets, and each method's predictions of them."""
    targets, predictions = noisy_field(chains, rates, length=60, seed=week)
    new = {
        old.id: replace(old, id=f"w{week}t{k}", sequence=sequence_of(60, [week, k]), released=wednesday(week))
        for k, old in enumerate(targets)
    }
    return [*new.values()], [replace(p, target=new[p.target].id, sequence=new[p.target].sequence) for p in predictions]


class Drop:
    def __init__(self, root, location=None, settings=""):
        self.root, self.location = root, location or root / "study.db"
        self.config, self.site = root / "cycle.toml", root / "site"
        for name in ("source", "inbox"):
            (root / name).mkdir()
        self.configure(settings)

    def configure(self, settings, models=()):
        paths = 'source = "source"\ninbox = "inbox"\nsite = "site"\n'
        self.config.write_text(f"{paths}models = {json.dumps(models)}\n{settings}")

    def release(self, name, targets, **columns):
        rows = [(t.id, t.sequence, decode(t.observed), t.released) for t in targets]
        table = pd.DataFrame(rows, columns=["id", "sequence", "observed", "released"]).assign(**columns)
        table.to_csv(self.root / f"source/{name}.tsv", sep="\t", index=False)

    def announce(self, name, targets):
        (self.root / f"source/{name}.fasta").write_text("".join(f">{t.id}\n{t.sequence}\n" for t in targets))

    def hand_in(self, name, predictions):
        for method in dict.fromkeys(each.method for each in predictions):
            rows = [
                (p.target, p.sequence, decode(p.states), "".join(str(round(9 * r)) for r in p.reliability))
                for p in predictions
                if p.method == method
            ]
            (folder := self.root / "inbox" / method).mkdir(exist_ok=True)
            table = pd.DataFrame(rows, columns=["id", "sequence", "states", "reliability"])
            table.to_csv(folder / f"{name}.tsv", sep="\t", index=False)

    def week(self, number, chains=6, rates=RATES):
        targets, predictions = made_up(number, chains, rates)
        self.release(f"week{number:02}", targets)
        self.hand_in(f"week{number:02}", predictions)
        return targets, predictions

    def update(self, **options):
        with Study(self.location) as study:
            return study.update(self.config, **{"site": False, "threads": 1} | options)

    def list(self, what):
        with Study(self.location) as study:
            return study.list(what)

    def scores(self, **options):
        with Study(self.location) as study:
            evaluation = study.scores(**{"juries": "none"} | options)
            return evaluation.leaderboard.set_index("method")

    def download(self, name):
        return pd.read_csv(self.site / f"data/{name}.tsv", sep="\t")
