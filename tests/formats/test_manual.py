"""docs/formats.md against the product."""

import re
from pathlib import Path

from eva_predictors import limits
from eva_predictors.registry import adapter_names
from eva_predictors.writing import WRITERS, writer
from tests.formats.samples import read, states_of

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()


def names_under(option):
    tables = re.findall(rf"^\| `{option}` .*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    return [name for row in "".join(tables).splitlines() for name in re.findall("`(.+?)`", row.split("|")[1])]


def test_every_format_is_listed_under_a_name_that_works():
    assert sorted(names_under("--from")) == adapter_names()
    assert {writer(name) for name in names_under("--to")} == set(WRITERS.values())


def test_the_stated_limits_are_those_in_force():
    assert f"| {limits.MAX_RESIDUES:,} |" in PAGE
    assert f"| {limits.in_units(limits.MAX_FILE_BYTES)} |" in PAGE
    assert f"| {limits.in_units(limits.MAX_ARCHIVE_BYTES)}, {limits.MAX_ARCHIVE_MEMBERS:,} files |" in PAGE
    assert f"| {limits.MAX_ARCHIVE_DEPTH} deep |" in PAGE


def test_the_example_table_holds_a_target_and_a_method(tmp_path):
    target, prediction = read(tmp_path, "x.csv", re.search("```csv\n(.*?)```", PAGE, re.DOTALL)[1], "observed")
    assert (states_of(target), prediction.method, prediction.reliability[0]) == ("CHHHHHHCCE", "mine", 1)
