"""Small files of DSSP, STRIDE and the RCSB."""

BANNER = "==== Secondary Structure Definition by the program DSSP, NKI version 4.0 ====\n"
COLUMNS = "  #  RESIDUE AA STRUCTURE BP1 BP2  ACC"


def dssp(*rows, entry="9XYZ", wide=False):
    """A row is (position, chain, letter, state), or a break such as "!*"."""
    lines = [BANNER + f"HEADER{entry:>60}", COLUMNS + "            CHAIN AUTHCHAIN" * wide]
    for number, row in enumerate(rows, 1):
        if isinstance(row, str):
            lines.append(f"{number:5}        {row:2}             0   0    0")
        else:
            position, chain, letter, state = row
            place = f"{position:5} " if isinstance(position, int) else f"{position:>6}"
            lines.append(
                f"{number:5}{place}{chain[:1]:1} {letter}  {state}     -aB10481075A  12"
                + f"{'Z':>17}{chain:>10}" * wide
            )
    return "\n".join(lines) + "\n"


DSSP = dssp(
    (-1, "A", "M", " "), (0, "A", "a", "E"), "!", ("9A", "A", "G", "P"), ("9B", "A", "a", "G"), "!*", (1, "a", "X", "B")
)

STRIDE_SUMMARY = "".join(
    f"{row:75}~~~~\n"
    for row in [
        "REM  -------------------- Secondary structure summary -------------------",
        "CHN  made.pdb A",
        "REM",
        "SEQ  1    MKVL                                                  4",
        "STR        bH",
        "CHN  made.pdb B",
        "REM",
        "SEQ  1    GM                                                    2",
        "STR       T",
    ]
)
STRIDE = STRIDE_SUMMARY + "".join(
    f"ASG  {residue} {chain} {position:>4} {serial:4}    {state}    Anything    360.00    129.33     115.4      ~~~~\n"
    for serial, (residue, chain, position, state) in enumerate(
        map(str.split, ["MET A 1 C", "LYS A 2 b", "VAL A 2A H", "LEU A 3 C", "GLY B 1 T", "MSE B 2 C"]), 1
    )
)

RCSB = (
    ">9XYZ:A:sequence\nMKVLA\nDEWRQ\nIY\n>9XYZ:A:secstr\n  HH \n     \nE \n>9XYZ:A:disorder\nX----\n-----\n-X\n"
    ">9XYZ:D:sequence\nGATC\n>9XYZ:D:secstr\n    \n>9XYZ:D:disorder\n----\n"
)
