import json
import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from eva_jury.core.errors import InputError
from eva_jury.study.learning import training
from eva_jury.study.weekly.alerts import drops
from eva_reports.site.folder import replace_site
from tests.weekly.drop import RATES, Drop, made_up, wednesday

HOSTILE = "<b>=1+1"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    drop = Drop(tmp_path_factory.mktemp("published"), settings=f"[cutoffs]\npoor = {wednesday(0)}")
    for week in range(6):
        drop.week(week, rates=RATES | {HOSTILE: 0.4, f"changing@{1 + week // 5}": 0.2})
    assert drop.update(site=True).warnings == []
    return drop


def test_the_periods_show_what_scores_gives(published):
    table = published.download("leaderboard").set_index(["period", "method"])
    assert table.n.xs("good", level="method").to_dict() == {"all": 24, "year": 24, "month": 18, "week": 6}
    expected = published.scores(methods=["good", "fair", "poor"], since=wednesday(5))
    for name in ("good", "fair", "poor"):
        assert table.loc[("week", name), ["q3", "sov"]].tolist() == pytest.approx(
            expected.loc[name, ["q3", "sov"]].tolist()
        )
    trend = published.download("trend").query("method == 'good'")
    assert trend.week.tolist() == [str(wednesday(week)) for week in range(6)]
    assert ((trend.q3_low < trend.q3) & (trend.q3 < trend.q3_high)).all()
    assert json.loads((published.site / "data/trend.json").read_text())[0].keys() == {*trend}


def test_every_page_is_there_and_every_link_leads_somewhere(published):
    pages = {path: path.read_text() for path in published.site.rglob("*.html")}
    names = {path.relative_to(published.site).as_posix() for path in pages}
    assert {"index.html", "year.html", "coverage.html", f"weeks/{wednesday(3)}.html", "methods/good.html"} <= names
    assert {"versions/changing-1.html", "versions/changing-2.html"} <= names
    for path, text in pages.items():
        assert HOSTILE not in text
        for link in re.findall(r'(?:href|src)="(?!#|data:)([^"]+)"', text):
            assert (path.parent / unquote(link)).is_file(), (path, link)


def test_the_front_page_says_what_was_not_checked_and_what_was_left_out(published):
    front = (published.site / "index.html").read_text()
    assert "checked against earlier targets only" in front
    assert "cut-off" in front
    assert published.download("coverage").set_index("method").before_cutoff["poor"] == 6


def test_a_drop_and_a_silence_give_their_own_exit_status(cli, tmp_path):
    drop = Drop(tmp_path)
    for week in range(3):
        drop.week(week)
    drop.week(3, rates={"good": 0.4, "fair": 0.2})
    finished = cli("update", "--config", drop.config)
    assert finished.status == 3
    assert re.findall(r"warning: (\w+ has \w+)", finished.err) == ["good has dropped", "poor has stopped"]
    drop.configure('retired = ["good", "poor"]')
    assert cli("update", "--config", drop.config).status == 0


def test_steady_methods_seldom_raise_an_alarm():
    random, alarms = np.random.default_rng(0), 0
    grid = pd.MultiIndex.from_product([range(200), [*"abc"]], names=["key", "name"]).to_frame(index=False)
    grid = grid.assign(method=grid.name, week=[wednesday(key // 20) for key in grid.key], counts=True, order=0)
    for _ in range(100):
        q3 = random.normal(80, 6, 200).repeat(3) + random.normal(0, 3, 600)
        alarms += any(drops(grid.assign(q3=q3)))
    assert alarms <= 3
    assert [each[:13] for each in drops(grid.assign(q3=q3 - 5 * ((grid.key >= 180) & (grid.name == "b"))))] == [
        "b has dropped"
    ]


def test_the_learned_jury_is_trained_on_earlier_weeks_only(tmp_path, monkeypatch):
    drop, taught, train = Drop(tmp_path), [], training.train

    def watched(field, *arguments):
        taught.append(max(target.released for target in field.targets()))
        return train(field, *arguments)

    monkeypatch.setattr(training, "train", watched)
    for week in range(3):
        drop.week(week, chains=50)
    drop.update(site=True)
    weekly = drop.download("weekly-leaderboards").query("method == 'jury-learned'")
    assert (taught, weekly.week.tolist()) == ([wednesday(1)], [str(wednesday(2))])

    # Its verdicts owe nothing to that week's structures: with these spoilt, it is not trained again and scores badly.
    drop.release("week02", [replace(each, observed=(each.observed + 1) % 3) for each in made_up(2, 50)[0]])
    drop.update(site=True)
    spoilt = drop.download("weekly-leaderboards").query("method == 'jury-learned'")
    assert (len(taught), weekly.q3.item() > 90, spoilt.q3.item() < 10) == (1, True, True)


def test_a_site_is_replaced_whole_or_not_at_all_and_keeps_the_users_files(tmp_path):
    def broken():
        yield "index.html", "half"
        raise OSError("No space left on device")

    site = tmp_path / "site"
    replace_site(site, [("index.html", "old"), ("weeks/1.html", "old")], {})
    (site / "CNAME").write_text("mine")
    with pytest.raises(OSError):
        replace_site(site, broken(), {})
    assert ((site / "index.html").read_text(), [*tmp_path.iterdir()]) == ("old", [site])
    replace_site(site, [("index.html", "new")], {})
    files = {path.name: path.read_text() for path in site.rglob("[!.]*") if path.is_file()}
    assert files == {"index.html": "new", "CNAME": "mine"}
    with pytest.raises(InputError, match="left as it is"):
        replace_site(tmp_path, [], {})
