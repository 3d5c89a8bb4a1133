import random

import pytest

from eva_predictors.registry import adapter_names
from tests.formats.fuzz import CONTAINERS, ROLES, check, mutated, seeds


@pytest.fixture(scope="module")
def valid():
    return seeds()


@pytest.mark.parametrize("format", [*adapter_names(), CONTAINERS])
def test_a_damaged_file_gives_clean_records_or_our_own_error(tmp_path, valid, format):
    chance = random.Random(format)
    for _ in range(120):
        forced = None if format == CONTAINERS else chance.choice([format, None])
        check(tmp_path / "file", mutated(chance.choice(valid[format]), chance), forced, chance.choice(ROLES))
