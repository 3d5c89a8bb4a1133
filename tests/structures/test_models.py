import numpy as np
import pytest

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import decode
from tests.structures.samples import HELIX, SEQUENCE, mmcif, pdb, peptide, read

PLDDT = 0.5 + 0.02 * np.arange(1, 17)


def confident(scale, uneven=0.0):
    return [a._replace(b=round(scale * (PLDDT[a.number - 1] + uneven * (a.name != "CA")), 2)) for a in peptide()]


MODELS = {
    "AlphaFold DB": "TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR A PEPTIDE\n" + pdb(confident(100)),
    "ColabFold": "MODEL     1\n" + pdb(confident(100)) + "ENDMDL\n",
    "ESMFold's server": "HEADER".ljust(62) + "1ESM\nTITLE     ESMFOLD V1 PREDICTION\n" + pdb(confident(1, 0.03)),
    "ESMFold": "PARENT N/A\n" + pdb(confident(100, 0.03)),
    "ESMFold, bare": pdb(confident(1, 0.03)),
    "ModelCIF": mmcif(confident(100, 0.03), "_ma_qa_metric.id 1\n_ma_qa_metric.type pLDDT"),
}
models = pytest.mark.parametrize("text", MODELS.values(), ids=MODELS)


@models
@pytest.mark.parametrize("role", ["predicted", "any"])
def test_a_model_is_a_prediction_with_plddt_as_reliability(text, role):
    [found] = read(text, role=role, stem="T1024")
    assert (found.target, found.method, found.sequence, decode(found.states)) == ("T1024", "method", SEQUENCE, HELIX)
    assert found.from_eight and found.cn.min() > 0 and found.rwco.min() > 0
    np.testing.assert_allclose(found.reliability, PLDDT, atol=1e-6)


@models
def test_a_model_is_observed_structure_only_if_the_user_insists(text):
    with pytest.raises(FormatError, match=r"predicted model.*--trust-models"):
        read(text)
    assert decode(read(text, trust_models=True)[0].observed) == HELIX


@models
def test_a_model_as_input_gives_only_its_sequence(text):
    [target] = read(text, role="input")
    assert (target.sequence, target.observed) == (SEQUENCE, None)


def test_a_solved_structure_that_mentions_alphafold_is_solved():
    header = "EXPDTA    ELECTRON MICROSCOPY\nREMARK 200 STARTING MODEL: ALPHAFOLD\n"
    assert isinstance(read(header + pdb(confident(100)))[0], Target)


@pytest.mark.parametrize("header", ["EXPDTA    X-RAY DIFFRACTION\n", "EXPDTA    THEORETICAL MODEL\n", ""])
def test_b_factors_are_no_reliability(header):
    [found] = read(header + pdb(confident(100, 0.03)), role="predicted")
    assert isinstance(found, Prediction)
    assert found.reliability is None
