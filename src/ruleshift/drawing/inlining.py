"""The drawing's script and style, for a page in one file."""

import base64
import hashlib
from importlib import resources


def script() -> str:
    """board.js, and the call that draws the page's figures."""
    return _text("board.js") + "drawFigures(document);\n"


def script_hash() -> str:
    """What a Content-Security-Policy allows `script()` by."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script().encode()).digest()).decode()


def style() -> str:
    return _text("board.css")


def _text(name: str) -> str:
    return resources.files("ruleshift.drawing").joinpath(name).read_text("utf-8")
