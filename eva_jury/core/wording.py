"""Small pieces of English."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "protein"), counted(1200, "protein")
    ('1 protein', '1,200 proteins')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
