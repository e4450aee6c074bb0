import textwrap
from pathlib import Path

import pytest

_SIGNATURES = {
    "start": "game",
    "moves": "game, state, player",
    "play": "game, state, player, move",
    "result": "game, state, player",
}
_NIM = {
    "start": "return [5, 0]",
    "moves": "return [take for take in (1, 2) if take <= state[0]]",
    "play": "state[0] -= move\nreturn -player",
    "result": "return -player if state[0] == 0 else None",
}


@pytest.fixture
def write_game():
    """Write Nim, with some functions' bodies replaced and `top` above them. Returns the path."""

    def write(path="game.py", top="", **bodies):
        parts = ["import numpy as np\nfrom ruleshift.design import *", textwrap.dedent(top)]
        for name, body in (_NIM | bodies).items():
            lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
            parts.append(f"def {name}({_SIGNATURES[name]}):\n{lines}")
        Path(path).write_text("\n".join(parts) + "\n")
        return path

    return write
