"""One board drawing for every page: Python makes views, and board.js draws them as SVG.

Views are the frozen dataclasses of `drawing.views`; a pydantic model can hold them as fields.

    board_view(game) -> BoardView                       the geometry and the pieces, once a game
    position_view(position) -> PositionView
    game_view(start, codes, marked=()) -> GameView      about 40 bytes a move; `marked` are plies
    move_view(position, code) -> MoveView               all that a page needs to offer a move
    heat_view(position, {move: share}) -> list[Heat]    empty for a game drawn as text

A page in one file holds `style()` in a <style> and `script()` in a <script type="module">, neither
escaped, and allows the script with `script-src '{script_hash()}'`. Each figure then takes the place
of its data, which must be escaped as Jinja's `tojson` does:

    <script type="application/json" id="board-1">BoardView</script>
    <script type="application/json" data-board="board-1">{"game": GameView, "ply": 12}</script>
    <script type="application/json" data-board="board-1">
      {"position": PositionView, "heat": [Heat], "marks": [[cell, ...]], "label": "text"}</script>

All keys but "game" or "position" are optional. A game opens at its end unless "ply" says how many
moves to show; "label" is for screen readers. A figure is as wide as its parent, up to 26rem.
A page that is served imports board.js, calls `drawBoard`, and may draw on top with its helpers.
"""

from ruleshift.drawing.inlining import script, script_hash, style
from ruleshift.drawing.viewing import (
    board_view,
    game_view,
    heat_view,
    move_view,
    position_view,
    result_words,
    seat_colours,
    tally_words,
)

__all__ = [
    "board_view",
    "game_view",
    "heat_view",
    "move_view",
    "position_view",
    "result_words",
    "script",
    "script_hash",
    "seat_colours",
    "style",
    "tally_words",
]
