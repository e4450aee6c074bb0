"""Cutting a stream of any length into tokens, in constant memory."""

import codecs
import re
import zlib
from collections.abc import Iterator
from tarfile import TarError
from typing import TextIO

MAX_TOKEN = 1_000_000
"""The longest comment or line that is sure to be read whole, in characters."""
MAX_GAME = 16_000_000
"""The most characters that are kept of one game."""
DAMAGE = (OSError, EOFError, zlib.error, TarError)
"""What reading a cut or corrupt file raises."""
AS_LATIN_1 = "ruleshift.latin-1"
"""For `errors=`. Most files are now UTF-8, but the standards of PGN and SGF say Latin-1."""
_CHUNK = 8192


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(AS_LATIN_1, _as_latin_1)


def scan(stream: TextIO, token: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches of `token` in a newline followed by the text of `stream`.

    Damage is raised only after the text before it, so that reading ahead loses no game.
    """
    text, more, damage = "\n", True, None
    while more:
        chunks = [text]
        try:
            while more and len(chunks) * _CHUNK < 2 * MAX_TOKEN:
                chunks.append(stream.read(_CHUNK))
                more = bool(chunks[-1])
        except DAMAGE as error:
            more, damage = False, error
        text = "".join(chunks)
        rest = sure = len(text) - (MAX_TOKEN if more else 0)
        for match in token.finditer(text):
            if match.start() >= sure:
                break
            rest = max(sure, match.end())
            yield match
        text = text[rest:]
    if damage:
        raise damage
