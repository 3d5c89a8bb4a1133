"""Updates that are disturbed and then run again:  python -m tests.weekly.disturbing FOLDER HOW TRIALS [site]

Prints, as JSON, each trial's ending and whether it left the study and the site of an undisturbed run. This is a program
of its own so that it can fork: the imports are paid for once, and the blows land in the work itself.
"""

import json
import os
import random
import resource
import shutil
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from eva_jury import Study
from eva_jury.core.errors import StoreError
from tests.stores import rows_of
from tests.weekly.drop import Drop, made_up, wednesday

REFUSED = 7


def prepare(drop):
    """A study in mid-life, with some of every kind of work due."""
    drop.configure("", models=["crn-single"])
    old, _ = drop.week(0, 4)
    coming, early = made_up(1, 4)
    drop.announce("coming", coming)
    drop.hand_in("early", early)
    drop.update()
    shutil.copy(drop.location, drop.root / "start.db")
    drop.release("week00", [replace(old[0], observed=old[1].observed), *old[1:]])
    drop.release("out", [replace(each, released=wednesday(5000)) for each in coming])
    drop.release("twin", [replace(old[2], id="twin", released=wednesday(2))])
    drop.announce("next", made_up(4, 3)[0])
    drop.hand_in("waiting", made_up(5, 2)[1])
    (drop.root / "source/obsolete.txt").write_text(old[3].id)
    for week in (2, 3):
        drop.week(week, 4)


def reset(drop):
    for path in drop.root.glob("study.db*"):
        path.unlink()
    shutil.rmtree(drop.site, ignore_errors=True)
    shutil.copy(drop.root / "start.db", drop.location)


def start(drop, site, room=None):
    if child := os.fork():
        return child
    status = 1
    try:
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        drop.update(site=site)
        status = 0
    except (StoreError, OSError):
        status = REFUSED
    finally:
        os._exit(status)


def ending(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def state(drop):
    with Study(drop.location) as study:
        blind = study.list("methods").blind.tolist()
        return rows_of(study, times=False), blind, {p: p.read_bytes() for p in drop.site.rglob("[!.]*") if p.is_file()}


def main(folder, how, trials, site=False):
    drop, dice, site = Drop(Path(folder)), random.Random(0), bool(site)
    prepare(drop)
    reset(drop)
    drop.update()  # so that nothing is left to import or compile
    reset(drop)
    began = time.monotonic()
    assert ending(start(drop, site)) == 0
    seconds, expected, size = time.monotonic() - began, state(drop), drop.location.stat().st_size
    results = []
    while sum(status != 0 for status, _ in results) < int(trials) and len(results) < 4 * int(trials):
        reset(drop)
        child = start(drop, site, dice.randrange(1, size) if how == "full" else None)
        if how == "kill":
            time.sleep(dice.uniform(0, seconds))
            os.kill(child, signal.SIGKILL)
        rival = start(drop, site) if how == "twice" else None
        status = ending(child)
        if rival:
            status = "both ended well" if (status, ending(rival)) == (0, 0) else "failed"
        results.append((status, ending(start(drop, site)) == 0 and state(drop) == expected))
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
