"""Whatever is done to a file, its reader gives records or a FormatError."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Source, Target
from eva_predictors.formats import alignment, coordinates, dssp, mtx, pssm, rcsb_ss, stockholm, stride
from eva_predictors.plugins import Document
from eva_predictors.registry import adapters
from tests.profiles import samples as profiles
from tests.structures import assignment_samples as assignments
from tests.structures.samples import mmcif, pdb, peptide, seqres

SAMPLES = {
    "pdb": (coordinates, seqres("GMKVLAD") + pdb(peptide("MKVLAD"))),
    "mmcif": (coordinates, mmcif(peptide("MKVLAD"), label="A")),
    "dssp": (dssp, assignments.DSSP),
    "stride": (stride, assignments.STRIDE),
    "stride summary": (stride, assignments.STRIDE_SUMMARY),
    "rcsb": (rcsb_ss, assignments.RCSB),
    "pssm": (pssm, profiles.pssm(3)),
    "mtx": (mtx, profiles.mtx()),
    "a3m": (alignment, profiles.A3M),
    "aligned": (alignment, profiles.ALIGNED),
    "stockholm": (stockholm, profiles.STOCKHOLM),
}
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 90), st.text(" \n\0-.?09AXaé>#_'", max_size=4)), max_size=4)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_claimed_by_its_own_adapter_only(name):
    module, text = SAMPLES[name]
    assert [adapter for adapter in adapters().values() if adapter.recognises(text)] == [module.adapter]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
@given(edits)
def test_a_damaged_sample_gives_records_or_our_own_error(name, edits):
    module, text = SAMPLES[name]
    for where, removed, inserted in edits:
        start = int(where * len(text))
        text = text[:start] + inserted + text[start + (removed if removed % 2 else len(inserted)) :]
    with suppress(FormatError):
        for item in module.adapter.read(Document(text, Source("file"), "file", "method")):
            assert isinstance(item, Target | Prediction | FormatError)
