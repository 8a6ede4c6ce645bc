"""Bytes to text."""

import codecs

import chardet

from tractiondiag_core.formats.delimited import ENCODINGS
from tractiondiag_core.formats.recordings import refusals

HEAD_BYTES = 128_000


def encoding_of(head: bytes) -> str:
    """The start of a file is enough: names and units stand there, and only numbers follow."""
    encoding = chardet.detect(head, include_encodings=ENCODINGS)["encoding"]
    if not encoding:
        raise refusals.unsupported()
    return codecs.lookup(encoding).name
