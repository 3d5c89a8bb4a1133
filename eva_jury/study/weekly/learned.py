"""The site's learned jury, which judges each protein as it could have at the time: trained on earlier weeks only."""

import hashlib
from datetime import date
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pandas as pd

from eva_jury.core.panel import Panel, Track
from eva_jury.core.records import Jury
from eva_jury.core.states import UNKNOWN, States
from eva_jury.core.wording import counted
from eva_jury.study.field import Field
from eva_jury.study.judging import judge
from eva_jury.study.learning import Declined
from eva_jury.study.lineup import LEARNED, SeatedJury, seat
from eva_jury.study.weekly.history import History

if TYPE_CHECKING:
    from eva_jury.study.learning.jury import LearnedJury

NAME = f"jury-{LEARNED}"
FIRST_TRAINING = 100  # proteins. It is trained anew whenever they have doubled, so the cost a week stays level.


class LearnedJuries:
    """One for each set of members. Trained models are kept in the study, and verdicts for as long as this lives."""

    def __init__(self, history: History) -> None:
        self._history, self._database = history, history.field.database
        with self._database.reading() as store:
            self._models = store.jury_models()
        self._used: set[str] = set()
        self._verdicts: dict[tuple[str, ...], dict[str, States]] = {}

    def jury(self, field: Field, ranked: set[int]) -> tuple[list[SeatedJury], list[str]]:
        """The jury over the field's members with a note on it, or neither. `ranked` holds targets' keys."""
        members = tuple(field.members)
        if len(members) < 2:
            return [], []
        if members not in self._verdicts:
            self._verdicts[members] = self._walk_forward(members)
        verdicts, ids = self._verdicts[members], self._history.targets["id"]
        if not (judged := sum(ids[key] in verdicts for key in ranked)):
            return [], []
        note = f"{NAME} was trained on earlier weeks only."
        if judged < len(ranked):
            note += (
                f" On the {counted(len(ranked) - judged, 'protein')} that came too early, it votes as jury-weighted."
            )
        weighted = seat(field, Jury(NAME, "weighted", members))
        return [SeatedJury(NAME, members, partial(_recalled, verdicts, weighted))], [note]

    def forget_unused(self) -> None:
        if unused := self._models.keys() - self._used:
            with self._database.writing() as store:
                store.remove_jury_models(unused)

    def _walk_forward(self, members: tuple[str, ...]) -> dict[str, States]:
        history, verdicts = self._history, {}
        scores = history.scores[history.scores["method"].isin(members) & ~history.scores["before_cutoff"]]
        heard = scores["key"].value_counts()
        weeks = history.targets["week"][history.targets.index.isin(heard.index[heard == len(members)])]
        for training, judged in _stages(weeks):
            if not (learned := self._trained(members, training)):
                continue
            seated = SeatedJury(NAME, members, learned.decide)
            for batch in history.field.part(judged, members).batches():
                panel = judge(batch, [seated]).panel
                for name, start, stop in zip(panel.ids, panel.offsets, panel.offsets[1:], strict=False):
                    if (states := panel.tracks[NAME].states[start:stop]).min() != UNKNOWN:
                        verdicts[name] = states
        return verdicts

    def _trained(self, members: tuple[str, ...], keys: list[int]) -> "LearnedJury | None":
        from eva_jury.study.learning import juryfile, training

        field, ids = self._history.field.part(keys, members), self._history.targets["id"][keys].tolist()
        facts = version("eva-jury"), field.reduction, [field.methods[label].method for label in members], ids
        self._used.add(digest := hashlib.sha256(ascii(facts).encode()).hexdigest())
        if digest not in self._models:
            try:
                self._models[digest] = juryfile.dumps(training.train(field, members))
            except Declined:
                self._models[digest] = None
            with self._database.writing() as store:
                store.add_jury_model(digest, self._models[digest])
        model = self._models[digest]
        return juryfile.loads(model, NAME).on(field, NAME) if model else None


def _stages(weeks: pd.Series) -> list[tuple[list[int], list[int]]]:
    """From each protein's week, by key: the keys to train on, and those of the later weeks that this model judges."""
    starts: list[Any] = []
    earlier, needed = 0, FIRST_TRAINING
    for week, count in weeks.value_counts().sort_index().to_dict().items():
        if earlier >= needed:
            starts.append(week)
            needed = 2 * earlier
        earlier += count
    return [
        (weeks.index[weeks < start].tolist(), weeks.index[(start <= weeks) & (weeks < end)].tolist())
        for start, end in zip(starts, [*starts[1:], date.max], strict=False)
    ]


def _recalled(verdicts: dict[str, States], fallback: SeatedJury, panel: Panel) -> Track:
    states = fallback.decide(panel).states.copy()
    for name, start in zip(panel.ids, panel.offsets.tolist(), strict=False):
        if name in verdicts:
            states[start : start + len(verdicts[name])] = verdicts[name]
    return Track(states)
