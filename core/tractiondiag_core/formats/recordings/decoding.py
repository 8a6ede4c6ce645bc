"""Bytes to text."""

import codecs

import chardet

from tractiondiag_core.formats.recordings import refusals

HEAD_BYTES = 128_000

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


def encoding_of(head: bytes) -> str:
    """The start of a file is enough: names and units stand there, and only numbers follow."""
    encoding = chardet.detect(head, include_encodings=_ENCODINGS)["encoding"]
    if not encoding:
        raise refusals.unsupported()
    return codecs.lookup(encoding).name
