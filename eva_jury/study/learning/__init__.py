"""Learned juries on a study: keeping homologues apart, training, saving, and showing whom they trust."""

from eva_jury.core.errors import InputError


class Declined(InputError):
    """A jury cannot sit on this field. That is an error where the user asked for it, and otherwise a note."""
