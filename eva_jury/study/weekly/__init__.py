"""The weekly cycle.

Each step finds what is due from the study alone, and stores its result in the transaction that marks it done. So a run
that stops anywhere is finished by the next, and weeks taken together end as they would have one by one.
"""

from pathlib import Path

TEMPLATE = Path(__file__).with_name("eva-jury.toml")  # the configuration that `init` writes
