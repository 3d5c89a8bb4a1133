import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.weekly.disturbing import REFUSED


@pytest.mark.parametrize(
    ("how", "trials", "site", "ending"),
    [
        ("kill", 100, "", -signal.SIGKILL),
        ("kill", 3, "site", -signal.SIGKILL),
        ("full", 15, "", REFUSED),
        ("twice", 5, "", "both ended well"),
    ],
)
def test_the_next_run_ends_with_the_study_of_an_undisturbed_one(tmp_path, how, trials, site, ending):
    command = [sys.executable, "-m", "tests.weekly.disturbing", tmp_path, how, str(trials), site]
    results = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    assert [status for status, _ in results if status] == [ending] * trials
    assert all(same for _, same in results)
