import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import matthews_corrcoef

from eva_jury.core.errors import InputError
from eva_jury.core.panel import offsets_of
from eva_jury.core.states import EIGHT, encode
from eva_jury.scores.measures import measures, percent, segment_overlap
from eva_jury.scores.pairs import score
from eva_jury.scores.tally import tally

VECTORS = pd.read_csv(Path(__file__).parents[1] / "vectors/sov_vectors.tsv", sep="\t", dtype=str, keep_default_na=False)
ALL_SOV = ["sov", "sov94", "sov_refine"]

pairs = st.lists(st.tuples(st.sampled_from("HEC"), st.sampled_from("HEC"), st.integers(1, 6)), min_size=1).map(
    lambda runs: ("".join(a * n for a, _, n in runs), "".join(b * n for _, b, n in runs))
)


def from_confusion(rows):
    cells = [(a, b, n) for a, row in zip("HEC", rows, strict=True) for b, n in zip("HEC", row, strict=True)]
    return score("".join(a * n for a, _, n in cells), "".join(b * n for _, b, n in cells)).iloc[0]


@pytest.mark.parametrize(("version", "column"), [("sov", "sov99"), ("sov94", "sov94"), ("sov_refine", "sov_refine")])
def test_sov_equals_the_original_programs_on_all_vectors(version, column):
    assert len(VECTORS) == 400
    for row in VECTORS.to_dict("records"):
        letters = sorted(set(row["observed"] + row["predicted"]))
        observed, predicted = (np.array([*map(letters.index, row[k])], np.uint8) for k in ("observed", "predicted"))
        counts = tally(observed, predicted, offsets_of([len(observed)]), states=len(EIGHT), sov=version)
        assert segment_overlap(counts)[0] == pytest.approx(float(row[column]), abs=1e-6), row["id"]
        by_state = dict(zip(letters, percent(counts.overlap, counts.extent)[0], strict=False))
        expected = {state: row[f"{column}_{state}"] for state in "HEC"}
        expected |= dict(each.split("=") for each in row.get(f"{column}_by_state", "").split(";") if each)
        for state, value in expected.items():
            wanted = math.nan if value == "NA" else float(value)
            assert by_state.get(state, math.nan) == pytest.approx(wanted, abs=1e-6, nan_ok=True), row["id"]


def test_score_equals_the_three_state_vectors():
    rows = VECTORS[(VECTORS.observed + VECTORS.predicted).str.fullmatch("[HEC]+")]
    scores = score(rows.observed, rows.predicted, extra=["sov94", "sov_refine"])
    expected = rows[["q", "sov99", "sov94", "sov_refine", "sov99_E"]].replace("NA", "nan").astype(float)
    np.testing.assert_allclose(scores[["q3", *ALL_SOV, "sov_e"]], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ("CHCHCHCHCHCC", [58.33, 12.50, 95.83, 14.88]),
        ("CCCHHHHHCCCC", [58.33, 63.19, 88.19, 56.67]),
        ("CHHHCHHHCHHC", [83.33, 40.625, 150.00, 37.13]),
        ("CHHCCHHHHHCC", [75.00, 52.27, 129.17, 46.39]),
        ("CCCHHHHHHCCC", [66.67, 80.56, 88.89, 67.76]),
    ],
)
def test_worked_examples_of_zemla(predicted, expected):
    scores = score("CHHHHHHHHHHC", predicted, extra=["sov94", "sov_refine"]).iloc[0]
    assert scores[["q3", *ALL_SOV]].tolist() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("confusion", "expected"),
    [
        ([[30, 2, 8], [3, 15, 7], [6, 5, 24]], [0.602642353, 0.529619940, 0.444889779, 0.249496329, 0.252526302]),
        ([[10, 0, 2], [0, 0, 0], [1, 0, 7]], [0.697518449, math.nan, 0.697518449, 0.396863884, 0.388139745]),
        ([[5, 0, 2], [0, 0, 3], [1, 0, 9]], [0.663388066, 0, 0.436435780, 0.239268380, 0.391131809]),
    ],
)
def test_matthews_and_information_equal_rosts_routines(confusion, expected):
    scores = from_confusion(confusion)[["mcc_h", "mcc_e", "mcc_c", "info_obs", "info_prd"]]
    assert scores.tolist() == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_per_residue_scores_by_hand():
    scores = from_confusion([[30, 2, 8], [3, 15, 7], [6, 5, 24]])
    names = ["q3", "bad", "content_error_h", "content_error_e", "q_obs_h", "q_prd_e"]
    assert scores[names].tolist() == pytest.approx([69, 5, 1, 3, 75, 1500 / 22])


def test_undefined_scores_are_nan():
    scores = score("HHHH", "HHHH").iloc[0]
    assert scores[["mcc_h", "sov_e", "q_obs_e", "q_prd_e", "info_obs", "info_prd"]].isna().all()
    assert score(["??", ""], ["HH", ""])[["q3", "sov", "bad"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("helix", "strand", "coil", "expected"),
    [
        (46, 4, 50, "all-alpha"),
        (91, 0, 109, "other"),  # 45.5% is cut to 45
        (4, 46, 50, "all-beta"),
        (31, 21, 48, "alpha-beta"),
        (31, 20, 49, "other"),
        (60, 0, 0, "other"),
        (61, 0, 0, "all-alpha"),
    ],
)
def test_structural_class(helix, strand, coil, expected):
    states = "H" * helix + "E" * strand + "C" * coil
    scores = score([states, "C" * len(states)], ["C" * len(states), states])
    assert scores.class_observed[0] == scores.class_predicted[1] == expected


def test_eight_states_are_reduced_as_named():
    q3 = {name: score("HGIEBTS ", "HHHEECCC", reduction=name).q3[0] for name in ("standard", "strict", "jnet")}
    assert q3 == {"standard": 100, "strict": 62.5, "jnet": 75}
    assert score("HGIEBTSL", "HHHEETSC", extra=["q8"]).loc[0, ["q8", "reduction"]].tolist() == [62.5, "standard"]
    assert score("HE-", "hel").loc[0, ["q3", "reduction"]].tolist() == [100, "as given"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((["HH", "HXH"], ["HH", "HHH"]), {}, "observed string 2: unknown state 'X' at residue 2"),
        ((["HH", "HHH"], ["HHH", "HH"]), {}, "pair 1 has 2 observed states, but 3"),
        ((["HH"], ["HH", "H"]), {}, "1 observed strings, but 2"),
        (([math.nan], ["H"]), {}, "must be strings"),
        (("HEC", "HEC"), {"reduction": "strict"}, "needs eight observed states"),
        (("HEC", "HEC"), {"extra": ["q9"]}, "unknown score 'q9'"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(InputError, match=message):
        score(*arguments, **options)


@given(pairs)
def test_scores_are_bounded_and_blind_to_direction_and_state_names(pair):
    rename = str.maketrans("HEC", "ECH")
    observed, predicted = ([each, each[::-1], each.translate(rename)] for each in pair)
    scores = score([*observed, pair[0]], [*predicted, pair[0]], extra=ALL_SOV[1:])[["q3", *ALL_SOV]].to_numpy()
    np.testing.assert_allclose(scores[1:3], scores[[0, 0]])
    np.testing.assert_allclose(scores[3], 100)
    assert scores[0, [0, 1, 3]].max() <= 100 + 1e-9


@given(pairs, pairs)
def test_a_masked_residue_parts_a_chain_like_two_pooled_proteins(first, second):
    offsets = offsets_of([len(first[0]), len(second[0])])
    apart = measures(tally(encode(first[0] + second[0]), encode(first[1] + second[1]), offsets).pooled())
    for mask in ("?H", "H?"):
        joined = score(first[0] + mask[0] + second[0], first[1] + mask[1] + second[1])
        np.testing.assert_allclose(joined[[*apart]].to_numpy()[0], np.concatenate([*apart.values()]))


@given(pairs.filter(lambda pair: all(0 < each.count("H") < len(each) for each in pair)))
def test_matthews_equals_scikit_learn_on_one_state(pair):
    expected = matthews_corrcoef(*([state == "H" for state in each] for each in pair))
    assert score(*pair).mcc_h[0] == pytest.approx(expected)
