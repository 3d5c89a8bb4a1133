"""Purification tags and their linkers, which would make relatives of strangers."""

import re

_TAGS = re.compile(
    "H{5,}"
    "|DYKD[DH][DG]D[KY]|WSHPQFEK|EQKLISEEDL|YPYDVPDYA|GKPIPNPLLGLDST"  # FLAG, Strep, Myc, HA, V5
    "|MASMTGGQQMG|GLNDIFEAQKIEWHE|DLYDDDDK"  # T7, Avi, Xpress
    "|ENLYFQ|LEVLFQGP|LVPRGS"  # where TEV, 3C and thrombin cut
    "|(?:G{3,4}S){2,}"
)
_LONGEST_LINKER = 15


def untagged(sequence: str) -> str:
    """The sequence less its tags and the short stretches beside them, unless that leaves nothing.

    >>> untagged("MGSSHHHHHHSSGLVPRGSHMKTAYIAKQRQISFVKSHFSRQ")
    'HMKTAYIAKQRQISFVKSHFSRQ'
    """
    return "".join(piece for piece in _TAGS.split(sequence) if len(piece) > _LONGEST_LINKER) or sequence
