from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from eva_jury.core.errors import InputError
from eva_jury.core.states import UNKNOWN, reduce_states
from eva_jury.study.learning.families import Families, deal
from eva_predictors.crn.examples import contacts_from
from eva_predictors.crn.fitting import fit, fit_without
from eva_predictors.crn.modelfile import load, save
from eva_predictors.crn.readout import read_out, readout_inputs
from eva_predictors.crn.recipe import DEEP, PAPER
from tests.crn import oracle
from tests.crn.samples import UBIQUITIN, chain, examples

SMALL_PAPER = replace(PAPER, networks=2, units=30, window=2, rwco_window=4, tolerance=1e-6)
SMALL_DEEP = replace(DEEP, units=30, window=2, rwco_window=2, context=2)


def accuracy(model, unseen):
    hits = [
        model.answer(e.target, model.outputs(e.features)).states == reduce_states(e.target.observed) for e in unseen
    ]
    return np.mean(hits)


def test_the_paper_preset_has_the_papers_values():
    assert (PAPER.networks, PAPER.units, PAPER.alpha, PAPER.beta) == (10, 2000, 0.01, 0.5)
    assert (PAPER.window, PAPER.rwco_window, PAPER.smallest_block, PAPER.largest_block) == (9, 26, 2, 20)


def test_a_fit_is_the_papers_regression():
    recipe, unseen = SMALL_PAPER, chain(99, 45)
    seen = examples(recipe, range(12))
    [model] = fit_without([()], "m", seen, recipe)

    def regression(values, half, ridge):
        members = []
        for w, v in (oracle.matrices(recipe, member) for member in range(2)):
            *rows, new = (
                np.c_[oracle.window(t.profile, half), oracle.states(w, v, t.profile, 0.01, 0.5)]
                for t in [*(e.target for e in seen), unseen]
            )
            x, penalty = np.concatenate(rows), np.full(new.shape[1], ridge)
            penalty[21 * half + 20] = 0
            y = np.concatenate([values(example.target) for example in seen])
            members.append(new @ np.linalg.solve(x.T @ x + np.diag(penalty), x.T @ y))
        return np.mean(members, axis=0)

    outputs = model.outputs(unseen.profile)
    signs = regression(lambda t: 2 * np.eye(3)[reduce_states(t.observed, "strict")] - 1, 2, recipe.ridge)
    cn, rwco = contacts_from(outputs)
    assert 2 * outputs[:, :3] - 1 == pytest.approx(signs, abs=2e-3)
    assert cn == pytest.approx(np.log(45) * regression(lambda t: t.cn / np.log(60), 2, recipe.cn_ridge), rel=1e-3)
    assert rwco == pytest.approx(45 * regression(lambda t: t.rwco / 60, 4, recipe.rwco_ridge), rel=1e-3)


@pytest.mark.parametrize("recipe", [SMALL_PAPER, SMALL_DEEP])
def test_leaving_chains_out_equals_never_seeing_them(recipe):
    seen, left_out = examples(recipe, range(14)), [{0, 1, 2}, {2, 3}]
    for model, without in zip(fit_without(left_out, "m", seen, recipe), left_out, strict=True):
        [direct] = fit_without([()], "m", [e for index, e in enumerate(seen) if index not in without], recipe)
        assert model.outputs(seen[2].features) == pytest.approx(direct.outputs(seen[2].features), abs=5e-3)


def test_missing_labels_teach_nothing():
    recipe, seen = SMALL_PAPER, examples(SMALL_PAPER, range(10))
    [extra] = examples(recipe, [50])
    unresolved = replace(extra, target=replace(extra.target, observed=np.full(60, UNKNOWN, np.uint8)))
    states_only = replace(extra, target=replace(extra.target, cn=None, rwco=None))
    plain, masked, partial = (
        next(fit_without([()], "m", seen + more, recipe)).outputs(extra.features)
        for more in ([], [unresolved], [states_only])
    )
    assert masked == pytest.approx(plain, abs=1e-4)
    assert partial[:, 3:] == pytest.approx(plain[:, 3:], abs=1e-4)
    assert np.abs(partial[:, :3] - plain[:, :3]).max() > 0.02


def test_a_deep_model_learns_and_is_calibrated():
    model = fit("m", examples(SMALL_DEEP, range(40)), examples(SMALL_DEEP, range(100, 120)), SMALL_DEEP)
    unseen = examples(SMALL_DEEP, range(200, 230))
    confidence = np.mean([model.answer(e.target, model.outputs(e.features)).probabilities.max(axis=1) for e in unseen])
    assert accuracy(model, unseen) > 0.8
    assert confidence == pytest.approx(accuracy(model, unseen), abs=0.04)
    assert model.cutoff == date(2001, 1, 28)


def test_one_undated_chain_leaves_the_cutoff_unknown():
    first, *rest = examples(SMALL_PAPER, range(4))
    assert (
        fit("m", [replace(first, target=replace(first.target, released=None)), *rest], rest, SMALL_PAPER).cutoff is None
    )


def test_the_readout_predicts_as_it_was_trained():
    torch = pytest.importorskip("torch")
    from eva_predictors.crn.descent import Layers

    recipe = replace(DEEP, width=64, layers="crcr")
    net = Layers(11, 10, recipe).eval()
    parameters = {name: value.numpy() for name, value in net.state_dict().items()}
    for length in (1, 2, 37):
        inputs = np.random.default_rng(length).normal(size=(length, 11)).astype("f")
        expected = net(torch.from_numpy(inputs)[:, None])[:, 0].detach().numpy()
        assert read_out(parameters, recipe.layers, inputs) == pytest.approx(expected, abs=1e-4)


def test_an_interrupted_readout_resumes_to_the_same_model(tmp_path):
    pytest.importorskip("torch")
    recipe = replace(SMALL_DEEP, stages=0, epochs=12, width=32, layers="cr", learning_rate=0.03)
    seen, unseen = examples(recipe, range(40)), examples(recipe, range(100, 110))

    def interrupt(task, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit("m", seen, unseen, recipe, checkpoint=tmp_path / "c", progress=interrupt)
    epochs = []
    resumed = fit(
        "m", seen, unseen, recipe, checkpoint=tmp_path / "c", progress=lambda _, done, __: epochs.append(done)
    )
    straight = fit("m", seen, unseen, recipe)
    assert epochs[0] == 6
    assert resumed.outputs(unseen[0].features) == pytest.approx(straight.outputs(unseen[0].features), abs=1e-3)
    assert accuracy(resumed, unseen) > 0.7


def test_a_saved_model_averages_its_read_outs_and_shares_contacts_with_its_stages(tmp_path):
    pytest.importorskip("torch")
    recipe = replace(SMALL_DEEP, epochs=1, width=32, layers="c", readouts=2, stage_share=0.25, input_dropout=0.2)
    seen = examples(recipe, range(6))
    with (tmp_path / "m.npz").open("wb") as stream:
        save(fit("m", seen[1:], seen[:1], recipe), stream)
    model, features = load(tmp_path / "m.npz"), seen[0].features
    staged = replace(model, readouts=()).outputs(features)
    first, second = (read_out(each, "c", readout_inputs(features, staged)) for each in model.readouts)
    assert np.abs(first - second).mean() > 0.1
    expected = (first + second) / 2
    expected[:, -2:] = 0.75 * expected[:, -2:] + 0.25 * staged[:, -2:]
    assert model.outputs(features) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gamma": 1}, "unknown parameter 'gamma'"),
        ({"units": "many"}, "units takes a whole number"),
        ({"beta": "nan"}, "beta must lie between"),
        ({"eight_states": "maybe"}, "true or false"),
        ({"stages": 0}, "stages or epochs"),
        ({"smallest_block": 30}, "must not exceed"),
        ({"reduction": "loose"}, "unknown reduction"),
    ],
)
def test_a_bad_parameter_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        PAPER.changed(changes)


def test_relatives_share_a_family_and_a_fold():
    nedd8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG"
    families = Families.of([UBIQUITIN, chain(1).sequence, nedd8, "ACD", chain(2).sequence])
    assert families.numbers.tolist() == [0, 1, 0, 2, 3]
    assert deal(np.bincount(families.numbers), 2)[families.numbers].tolist() == [0, 1, 0, 1, 0]


def test_columns_for_the_readout_alone_do_not_reach_the_stages():
    plain = examples(SMALL_DEEP, range(8))
    wider = [replace(each, features=np.hstack([each.features, each.features[::-1, :3]])) for each in plain]
    without = fit("plain", plain, plain, SMALL_DEEP).outputs(plain[0].features)
    assert fit("wider", wider, wider, replace(SMALL_DEEP, readout_only=3)).outputs(wider[0].features) == pytest.approx(
        without, abs=1e-4
    )
