"""SPIDER2 (.spd3), SPIDER3 (.spd33) and SPOT-1D (.spot1d and CSV), whose scores differ in order and go by name.

Angles and accessibility are dropped, and so is SPOT-1D's CN, which is defined otherwise than ours.
"""

from eva_predictors.formats.residue_table import ResidueTable

adapter = ResidueTable(
    required="P(C) P(E) P(H)", number="#", residue="AA|SEQ", state="SS|SS3", state8="SS8", scores="P(H) P(E) P(C)"
)
spot1d = ResidueTable(
    required="AA P(3-C) P(3-E) P(3-H)",
    number="#",
    residue="AA",
    state="SS3|SS",
    state8="SS8",
    scores="P(3-H) P(3-E) P(3-C)",
    scores8="P(8-H) P(8-E) P(8-C) P(8-G) P(8-I) P(8-B) P(8-T) P(8-S)",
)
spot1d_csv = ResidueTable(
    required="AA SS3 P3C P3E P3H",
    number="#",
    residue="AA",
    state="SS3",
    state8="SS8",
    scores="P3H P3E P3C",
    scores8="P8H P8E P8C P8G P8I P8B P8T P8S",
    logits=True,
)
