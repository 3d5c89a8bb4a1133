import gzip
import shutil

import numpy as np
import pytest

from eva_jury.core.errors import EvaJuryError
from eva_jury.core.records import Target
from eva_predictors.plugins import Settings
from eva_predictors.profiles import hmmer, with_profiles
from eva_predictors.profiles.log_odds import lone_profile, profile_of
from tests.profiles.samples import family, fasta

FAMILY, [LONER], [STRANGER] = family(0, change=0.4), family(1, 0), family(2, 0)
needs_blast = pytest.mark.skipif(not shutil.which("psiblast"), reason="psiblast is not installed")
searches = pytest.mark.parametrize("search", ["hmmer", pytest.param("psiblast", marks=needs_blast)])


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "my proteins.fasta"
    path.write_text(fasta([*FAMILY, LONER, LONER[20:100], *(family(seed, 0)[0] for seed in range(10, 40))]))
    return path


def profiles(sequences, **settings):
    return [target.profile for target in with_profiles([Target("t", s) for s in sequences], Settings(**settings))]


@searches
def test_relatives_give_a_profile_but_no_hits_or_the_query_alone_give_none(search, database):
    nothing, found, itself = profiles([STRANGER, FAMILY[0], LONER], database=database, search=search)
    assert nothing is None
    assert itself is None
    assert np.corrcoef(found.ravel(), profile_of(FAMILY).ravel())[0, 1] > 0.98


@searches
def test_rare_residues_and_a_compressed_database_work(search, database):
    (packed := database.with_suffix(".gz")).write_bytes(gzip.compress(database.read_bytes()))
    found, nothing = profiles(["UBZXOJ" + FAMILY[0], "XXXX"], database=packed, search=search)
    assert found.shape == (126, 20)
    assert nothing is None


def test_a_compressed_database_that_is_cut_short_is_an_error(database):
    database.write_bytes(gzip.compress(fasta(family(0, 900)).encode())[:-2000])
    with pytest.raises(EvaJuryError, match="my proteins"):
        profiles([LONER], database=database)


def test_a_target_keeps_its_own_profile_and_the_database_is_not_opened_for_it(tmp_path):
    target = Target("t", LONER, profile=lone_profile(LONER))
    assert list(with_profiles([target], Settings(database=tmp_path / "absent"))) == [target]


def test_without_a_database_nothing_is_searched():
    assert profiles([LONER]) == [None]


def test_a_database_too_large_to_load_gives_the_same_profile(database, monkeypatch):
    loaded = profiles(FAMILY[:2], database=database)
    monkeypatch.setattr(hmmer, "MAX_LOADED_BYTES", 0)
    np.testing.assert_array_equal(profiles(FAMILY[:2], database=database, threads=1), loaded)


def test_a_long_chain_is_searched_in_pieces(database, monkeypatch):
    monkeypatch.setattr(hmmer, "MAX_PIECE", 120)
    joined, alone = profiles([STRANGER + FAMILY[0], FAMILY[0]], database=database)
    np.testing.assert_array_equal(joined, np.vstack([lone_profile(STRANGER), alone]))


@searches
@pytest.mark.parametrize("content", [None, "", "no title, 123\n"])
def test_a_missing_or_faulty_database_is_an_error_not_an_empty_search(search, content, tmp_path):
    if content is not None:
        (tmp_path / "db").write_text(content)
    with pytest.raises(EvaJuryError):
        profiles([LONER], database=tmp_path / "db", search=search)
