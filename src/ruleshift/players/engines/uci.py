"""A chess engine, through the Universal Chess Interface."""

import math
import random
import re
from pathlib import Path
from typing import Any

from ruleshift.errors import IllegalMove, suggestion
from ruleshift.games.game import Game, Position
from ruleshift.kernel import Array
from ruleshift.players.engines.options import Option, declared_option
from ruleshift.players.engines.player import Engine, Request, path_to
from ruleshift.players.engines.variants import STANDARD, variant_of
from ruleshift.players.player import Candidate, Thought

DEFAULT_MS = 100
CENTIPAWNS_PER_UNIT = 400
"""A score becomes a value by tanh(centipawns / this)."""
TRIAL_GAMES, TRIAL_PLIES = 10, 120
STANDARD_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([+-]?[0-9]{1,9})")
_NODES = re.compile(r"\snodes\s+([0-9]{1,20})")
_LESSER_LINE = re.compile(r"\smultipv\s+(?!1\b)[0-9]")


class UciEngine(Engine):
    gives_values = True
    patience = 30.0

    def __init__(self, request: Request, game: Game) -> None:
        super().__init__(request, game)
        # Engines that are slow for each node, or asked for very many, are not hung.
        self.seconds += 0 if request.timeout else (request.nodes or 0) / 50_000
        self._declared: dict[str, Option] = {}
        self._is_standard = True
        self._compares_moves = False
        """In variants, with Stockfish and its forks: no others are known to answer 'go perft'."""

    @classmethod
    def check(cls, request: Request, game: Game) -> None:
        if game.rules.family != "chess":
            raise request.error(f"UCI engines play chess and its variants, not {game.name}.")

    def set_up(self, stop: Array) -> None:
        self._greet(stop)
        options = {name.lower(): (name, value) for name, value in self.request.options.items()}
        given = {key: options.pop(key, ("", ""))[1] for key in ("uci_variant", "variantpath")}
        self._set_variant(given["uci_variant"], given["variantpath"], stop)
        self._set_chess960(options.pop("uci_chess960", ("", ""))[1])
        if "uci_elo" in options and "uci_limitstrength" in self._declared:
            # Without this, UCI_Elo does nothing.
            options.setdefault("uci_limitstrength", ("UCI_LimitStrength", "true"))
        for name, value in options.values():
            self._set(name, value)
        self._wait_until_ready(stop)
        self._compares_moves &= not (
            self._is_standard and self.game.start().fen() == STANDARD_START
        )
        if self._compares_moves:
            self._try_rules(stop)

    def new_game(self, seed: int, stop: Array) -> None:
        self.process.send("ucinewgame")
        self._wait_until_ready(stop)

    def think(self, position: Position, stop: Array) -> Thought:
        self.process.send(self._position_command(position))
        if self._compares_moves:
            difference = self._difference(position, stop)
            if difference:
                raise self.process.error(f"plays by other rules: {difference}")
        self.process.send(self._go_command())
        info, lines = "", self.process.lines(self.seconds, stop)
        while (words := (line := next(lines)).split(maxsplit=2))[:1] != ["bestmove"]:
            is_main = words[:1] == ["info"] and not _LESSER_LINE.search(line)
            if is_main and words[1:2] != ["string"] and _SCORE.search(line):
                info = line
        move = "".join(words[1:2])
        try:
            return _thought(position, position.code(move), info)
        except IllegalMove:
            raise self.illegal(move, position) from None

    def _greet(self, stop: Array) -> None:
        self.process.send("uci")
        for line in self.process.lines(self.greeting_seconds, stop):
            if line == "uciok":
                return
            if option := declared_option(line):
                self._declared[option.name.lower()] = option
            self._compares_moves |= line.startswith("id name") and "stockfish" in line.lower()

    def _set(self, name: str, value: str) -> None:
        option = self._declared.get(name.lower())
        if option is None:
            known = [option.name for option in self._declared.values()]
            fix = suggestion(name, [*known, "nodes", "ms", "depth", "timeout"])
            fix = fix or f" Its options: {', '.join(known) or 'none'}."
            raise self.request.error(f"this engine has no option '{name}'.{fix}")
        try:
            self.process.send(option.command(value))
        except ValueError as wanted:
            raise self.request.error(f"'{option.name}' must be {wanted}, not '{value}'.") from None

    def _set_variant(self, name: str, file: str, stop: Array) -> None:
        """name, file: the user's own UCI_Variant and VariantPath, if any."""
        variant = variant_of(self.game.rules)
        if file and not Path(file).is_file():
            raise self.request.error(f"there is no file {file}.")
        if file or (variant.file and "variantpath" in self._declared):
            self._set("VariantPath", file or str(variant.file))
            self._greet(stop)  # It now declares the file's variants too.
        if name:
            self._is_standard = name.lower() == STANDARD and STANDARD in variant.names
            return self._set("UCI_Variant", name)
        if STANDARD in variant.names:
            return None
        option = self._declared.get("uci_variant")
        known = [name for name in variant.names if option and name in option.choices]
        if not known or (variant.file and "variantpath" not in self._declared):
            fix = "If it has the same rules under another name, add UCI_Variant=NAME."
            raise self.request.error(
                f"this engine does not know the rules of {self.game.name}. "
                + (fix if option else "Try one that plays variants, such as uci:fairy-stockfish.")
            )
        self._is_standard = False
        return self._set("UCI_Variant", known[0])

    def _set_chess960(self, given: str) -> None:
        settings: Any = self.game.family.settings
        needed = settings.chess960
        if given and given.lower() != str(needed).lower():
            raise self.request.error("UCI_Chess960 follows from the rules. Leave it out.")
        if needed and "uci_chess960" not in self._declared:
            raise self.request.error("this engine does not play Chess960.")
        if needed:
            self._set("UCI_Chess960", "true")

    def _wait_until_ready(self, stop: Array) -> None:
        self.process.send("isready")
        for line in self.process.lines(self.seconds, stop):
            if line == "readyok":
                return

    def _try_rules(self, stop: Array) -> None:
        """Compare moves in random games: Fairy-Stockfish skips the keys that it does not know."""
        dice = random.Random(0)
        for _ in range(TRIAL_GAMES):
            position = self.game.start(dice.randrange(len(self.game.starts)))
            for _ in range(TRIAL_PLIES):
                self.process.send(self._position_command(position))
                difference = self._difference(position, stop)
                if difference:
                    raise self.request.error(
                        f"this engine's rules are not those of {self.game.name}: {difference}. "
                        "It may be too old for them."
                    )
                if position.result is not None:
                    break
                position = position.play_code(dice.choice(position.codes))

    def _difference(self, position: Position, stop: Array) -> str | None:
        """How the engine's legal moves differ from ours in the position that it was last sent."""
        self.process.send("go perft 1")
        theirs, ours = set[str](), set(position.moves())
        for line in self.process.lines(self.seconds, stop):
            if line.startswith("Nodes searched"):
                break
            if line.endswith(": 1"):
                theirs.add(line.removesuffix(": 1"))
        if position.result is not None:
            # Both sides' perft looks past draws by repetition, move count and material.
            plays_on = theirs and not position.perft(1)
            return f"it plays on in {position} ({position.ending()})" if plays_on else None
        if theirs == ours:
            return None
        move = min(ours - theirs or theirs - ours)
        return f"it {'forbids' if move in ours else 'allows'} {move:.20} in {position}"

    def _position_command(self, position: Position) -> str:
        root, *later = path_to(position)
        fen = root.fen()
        start = "startpos" if self._is_standard and fen == STANDARD_START else f"fen {fen}"
        moves = [self.game.spell_move(step.last_code) for step in later]
        return " ".join(["position", start, *(["moves", *moves] if moves else [])])

    def _go_command(self) -> str:
        request = self.request
        ms = request.ms or (None if request.nodes or request.depth else DEFAULT_MS)
        limits = {"nodes": request.nodes, "depth": request.depth, "movetime": math.ceil(ms or 0)}
        return " ".join(["go", *(f"{word} {limit}" for word, limit in limits.items() if limit)])


def _thought(position: Position, code: int, info: str) -> Thought:
    """info: the engine's last line with a score."""
    score, nodes = _SCORE.search(info), _NODES.search(info)
    value = None
    if score and score[1] == "mate":
        value = 1.0 if int(score[2]) > 0 else -1.0
    elif score:
        value = math.tanh(int(score[2]) / CENTIPAWNS_PER_UNIT)
    return Thought([Candidate(code, value)], [code], int(nodes[1]) if nodes else 0, value)
