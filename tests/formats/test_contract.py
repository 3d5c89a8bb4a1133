"""What every registered adapter must do."""

import gzip
import subprocess
import sys

import numpy as np
import pytest

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import decode
from eva_predictors.registry import adapter_names, adapters
from tests.formats import samples
from tests.formats.samples import SAMPLES, WITH_STATES, read, states_of

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "old-mac": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no-last-newline": lambda text: text.rstrip("\n").encode(),
    "empty-lines-around": lambda text: f"\n\n{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def test_every_adapter_has_a_sample():
    assert {sample.format for sample in SAMPLES.values()} == set(adapter_names())


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_claimed_by_its_own_adapter_only(name):
    _, format, text, _ = SAMPLES[name]
    assert [each for each, adapter in adapters().items() if adapter.recognises(text)] == [format]


@pytest.mark.parametrize("name", WITH_STATES)
def test_each_format_gives_all_that_it_holds_and_nothing_more(tmp_path, name):
    has = SAMPLES[name].has.split()
    (prediction,) = read(tmp_path, "no_suffix", SAMPLES[name].text, "predicted")
    assert (states_of(prediction), prediction.method) == (samples.STATES, "no_suffix")
    assert prediction.sequence == (samples.SEQUENCE if "sequence" in has else None)
    assert (prediction.states8 is not None) == ("states8" in has)
    assert (prediction.probabilities8 is not None) == ("scores8" in has)
    assert (prediction.probabilities is not None) == ("scores" in has or "scores8" in has)
    assert (prediction.cn is not None) == ("contacts" in has)
    if "states8" in has:
        assert decode(prediction.states8) == samples.STATES8
    if "scores" in has:
        np.testing.assert_allclose(prediction.probabilities, samples.PROBABILITIES, atol=1e-5)
    if "scores8" in has:
        np.testing.assert_allclose(prediction.probabilities8, samples.PROBABILITIES8, atol=1e-5)
    if "digits" in has:
        np.testing.assert_allclose(prediction.reliability, [int(digit) / 9 for digit in samples.DIGITS], atol=1e-4)
    elif "scores" in has:
        np.testing.assert_allclose(prediction.reliability[1:3], [0.3, 0.5], atol=1e-5)
    if "contacts" in has:
        assert (prediction.cn[3], prediction.rwco[3]) == (3, 30)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name):
    def letters(records):
        return [(record.sequence, name in WITH_STATES and states_of(record)) for record in records]

    clean = letters(read(tmp_path, name, SAMPLES[name].text))
    for way, save in SAVED_AS.items():
        assert letters(read(tmp_path, name, save(SAMPLES[name].text))) == clean, way


@pytest.mark.parametrize("name", SAMPLES)
def test_colour_codes_are_never_read_as_data(tmp_path, name):
    _, format, text, _ = SAMPLES[name]
    *lines, last = text.splitlines()
    (error,) = read(tmp_path, name, "\n".join([*lines, f"\x1b[31m{last}\x1b[0m"]), format=format)
    assert f":{len(lines) + 1}: holds a terminal's colour codes" in str(error)


@pytest.mark.parametrize("name", SAMPLES)
def test_records_name_their_file_and_its_hash(tmp_path, name):
    (record,) = read(tmp_path, name, SAMPLES[name].text)
    assert isinstance(record, Target | Prediction)
    assert (record.source.name, len(record.source.sha256)) == (str(tmp_path / name), 64)


@pytest.mark.parametrize("format", adapter_names())
@pytest.mark.parametrize("text", ["", "Dear colleague,\nthe results (all 12) follow.\n"])
def test_forced_on_other_text_an_adapter_gives_our_own_error(tmp_path, format, text):
    (error,) = read(tmp_path, "letter.txt", text, format=format)
    assert isinstance(error, FormatError)
    assert error.source == str(tmp_path / "letter.txt")


def test_recognising_imports_no_heavy_library():
    code = (
        "import sys; from eva_predictors.registry import adapters;"
        "[adapter.recognises('>a\\nMKV') for adapter in adapters().values()];"
        "print(*{'numba', 'pandas', 'scipy', 'gemmi', 'Bio', 'pyhmmer', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
