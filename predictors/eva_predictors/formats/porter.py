"""Porter 5 and Brewery, .ss3 and .ss8. The header's `#` names the column of residue numbers."""

from eva_predictors.formats.residue_table import ResidueTable

adapter = ResidueTable(
    required="AA SS Helix Sheet Coil", id="id", number="#", residue="AA", state="SS", scores="Helix Sheet Coil"
)
adapter8 = ResidueTable(
    required="AA G H I E B C S T SS", id="id", number="#", residue="AA", state="SS", scores8="H E C G I B T S"
)
