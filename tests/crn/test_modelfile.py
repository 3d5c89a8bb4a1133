import io
import json
from dataclasses import replace

import numpy as np
import pytest

from eva_jury.core.errors import FormatError
from eva_predictors.crn.features import sequence
from eva_predictors.crn.modelfile import load, save
from eva_predictors.crn.shipped import HEADER, WEIGHTS, is_model_file
from tests.crn.samples import chain

SINGLE = WEIGHTS / "crn-single.npz"


def test_a_saved_model_comes_back_whole(tmp_path):
    model = replace(load(SINGLE), about={"source": [1, "a"]}, extras={"basis": np.arange(3.0)})
    with (tmp_path / "m.npz").open("wb") as stream:
        save(model, stream)
    again, features = load(tmp_path / "m.npz"), sequence(chain(0))
    assert np.array_equal(again.outputs(features), model.outputs(features))
    assert (again.recipe, again.cutoff, again.sharpness) == (model.recipe, model.cutoff, model.sharpness)
    assert (again.about, again.extras["basis"].tolist()) == ({"source": [1, "a"]}, [0, 1, 2])
    assert again.version != model.version


def test_the_shipped_models_are_small_and_dated():
    paths = sorted(WEIGHTS.glob("*.npz"))
    assert {path.stem for path in paths} == {"crn", "crn-linear", "crn-paper", "crn-single"}
    assert sum(path.stat().st_size for path in paths) < 15e6
    assert all((model := load(path)).name == path.stem and model.cutoff for path in paths)


def _header(arrays, **changes):
    return np.frombuffer(json.dumps(json.loads(arrays[HEADER].tobytes()) | changes).encode(), np.uint8)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda a: {HEADER: _header(a, format=2)}, "format 2"),
        (lambda a: {HEADER: _header(a, recipe={"units": 0})}, "units must lie"),
        (lambda a: {"sketch": np.array([{}])}, "allow_pickle"),
        (lambda a: {"stage0/network/sizes": a["stage0/network/sizes"] + 2}, "do not fit"),
        (lambda a: {"stage0/linear": a["stage0/linear"][1:]}, "not a usable model file"),
        (lambda a: {"stage0/linear": a["stage0/linear"] * np.nan}, "not finite"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, message):
    with np.load(SINGLE) as archive:
        arrays = dict(archive)
    np.savez(tmp_path / "m.npz", **arrays | damage(arrays))
    with pytest.raises(FormatError, match=message):
        load(tmp_path / "m.npz")


def test_other_files_are_not_taken_for_models(tmp_path):
    np.savez(other := io.BytesIO(), x=np.zeros(1))
    for content in (other.getvalue(), SINGLE.read_bytes()[:5000], b""):
        (tmp_path / "m.npz").write_bytes(content)
        assert not is_model_file(tmp_path / "m.npz")
    assert is_model_file(SINGLE)
