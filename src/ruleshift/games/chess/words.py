"""The rules in plain words. Equal rules get equal words, however their keys were written."""

from collections.abc import Sequence

from ruleshift.games.chess.fen import SIDES
from ruleshift.games.chess.layout import COLOUR_BOUND, MAJOR, MINOR, Record, piece_code
from ruleshift.games.chess.piece_words import listed, moves_in_words, usual_name
from ruleshift.games.chess.sets import Squares, members
from ruleshift.games.chess.variant import COLOURS, FILES, Region, Variant

_OUTCOMES = {"win": "wins", "loss": "loses"}


def describe(variant: Variant, t: Record, start: Record, fen: str, starts: int) -> dict[str, str]:
    """start, fen: the first start position. Topics that a game has no use for are left out."""
    words = _Words(variant, t, start)
    first = f"{fen.split()[0]}, {SIDES[start.colour]} to move"
    shuffled = f"One of {starts} shuffles of the back rank, the same for both sides, such as "
    topics = {
        "Board": f"{variant.width} files by {variant.height} ranks.",
        "Start": f"{shuffled * (starts > 1)}{first}.",
        **{f"Piece {letter.upper()}": words.piece(letter) for letter in variant.letters},
        "Double step": words.double_step(),
        "En passant": words.en_passant(),
        "Promotion": words.promotion(),
        "Castling": words.castling(),
        "Captures": words.captures(),
        "Drops": words.drops(),
        "Check": words.check(),
        "Extinction": words.extinction(),
        "Goal": words.goal(),
        "Line": words.line(),
        "Stalemate": words.stalemate(),
        "Repetition": words.repetition(),
        "Move count": words.move_count(),
        "Material": words.material(),
    }
    return {topic: text for topic, text in topics.items() if text}


def _sentences(*parts: str | bool) -> str:
    return " ".join(part[0].upper() + part[1:] for part in parts if isinstance(part, str) and part)


def _by_side(white: str, black: str) -> str:
    return white if white == black else f"{white} for White, and {black} for Black"


class _Words:
    def __init__(self, variant: Variant, t: Record, start: Record) -> None:
        self.v, self.keys, self.t, self.start = variant, variant.settings, t, start

    def name(self, letter: str) -> str:
        v = self.v
        if v.pawns == [letter]:
            return "pawn"
        name = usual_name(v.terms[letter])
        if v.royal == [letter] or (letter == "k" and name == "commoner"):
            return "king"
        twins = [
            x for x in v.letters if usual_name(v.terms[x]) == name and x not in (*v.royal, "k")
        ]
        return name if name and len(twins) <= 1 else f"{letter.upper()} piece"

    def names(self, letters: Sequence[str], joint: str = "or") -> str:
        return listed([self.name(letter) for letter in letters], joint) or "nothing"

    def names_by_side(self, lists: list[list[str]]) -> str:
        return _by_side(*("piece" if x == self.v.letters else self.names(x) for x in lists))

    def squares(self, squares: Squares) -> str:
        v = self.v
        if squares in (0, v.board):
            return "any square" if squares else "no square"
        ranks = [rank + 1 for rank in range(v.height) if v.rank(rank) & ~squares == 0]
        parts = [
            v.names[square] for square in members(squares) if square // v.width + 1 not in ranks
        ]
        if len(ranks) > 2 and ranks[-1] - ranks[0] == len(ranks) - 1:
            return listed([f"ranks {ranks[0]} to {ranks[-1]}", *parts])
        return listed([f"rank {listed(list(map(str, ranks)))}"] * bool(ranks) + parts)

    def region(self, region: Region) -> str:
        white, black = region
        if white != black and self.v.flipped(white) == black:
            return f"{self.squares(white)} (counted from its own side)"
        return _by_side(self.squares(white), self.squares(black))

    def piece(self, letter: str) -> str:
        v = self.v
        room = v.room(letter, 0), v.room(letter, 1)
        return _sentences(
            f"{self.name(letter)} ({v.betza[letter] or 'no moves'}).",
            moves_in_words(v.terms[letter]),
            room != (v.board, v.board) and f"It may only go to {self.region(room)}.",
        )

    def _double_steppers(self) -> list[str]:
        return [x for x in self.v.letters if self.t.skips[piece_code(x)]]

    def double_step(self) -> str:
        if not (letters := self._double_steppers()):
            return ""
        if not any(self.v.double_step):
            return "There is no double step."
        region = self.region(self.v.double_step)
        return f"A {self.names(letters)} may make its double step from {region}."

    def en_passant(self) -> str:
        v = self.v
        takers = [x for x in v.letters if self.t.passant[piece_code(x)]]
        if not self._double_steppers() or not any(v.double_step):
            return ""
        if not takers or not any(v.en_passant):
            return "A double step cannot be captured en passant."
        where = "" if v.en_passant == (v.board, v.board) else f" on {self.region(v.en_passant)}"
        return f"A {self.names(takers)} may capture a double step en passant{where}."

    def promotion(self) -> str:
        v, zone = self.v, self.region(self.v.zone)
        choices = _by_side(*(self.names(letters[::-1]) for letters in v.promotions))
        upgrades = [
            f"{self.name(old)} to {self.name(v.upgrades[old])}" for old in sorted(v.upgrades)
        ]
        must = "must" if self.keys.promotion.forced else "may"
        return _sentences(
            bool(v.pawns and any(v.promotions))
            and f"A {self.names(v.pawns)} promotes on {zone}: to {choices}.",
            bool(upgrades)
            and f"A piece {must} promote on a move to or from {zone}: {listed(upgrades, 'and')}.",
            not self.keys.dead_ends and "No piece may stop where it could never move again.",
        )

    def castling(self) -> str:
        v, rights = self.v, int(self.start.rights)
        if not rights:
            return "There is no castling."
        ends = [
            FILES[file] for wing, file in enumerate(self.t.castling_files) if rights & 5 << wing
        ]
        wings = [f"{SIDES[i // 2]} {('queenside', 'kingside')[i % 2]}" for i in members(rights)]
        first = self.keys.castling_from_move
        return _sentences(
            f"The {self.names_by_side(v.castling_kings)} may castle with a "
            f"{self.names_by_side(v.castling_rooks)}, and ends on file {listed(ends)}.",
            len(wings) < 4 and f"Only {listed(wings, 'and')} can be castled.",
            first > 1 and f"Castling is not allowed before move {first}.",
        )

    def captures(self) -> str:
        v, keys = self.v, self.keys
        proof = [x for x in v.letters if self.t.blast_proof[piece_code(x)]]
        own = ", except a royal one" if v.royal or self.t.last_is_royal else ""
        return _sentences(
            f"A player may also capture their own pieces{own}."
            if keys.self_capture
            else "A player may capture only enemy pieces.",
            keys.must_capture and "A player who can capture must.",
            keys.explosions
            and "A capture explodes, removing the capturing piece and every piece beside the "
            f"square{f', except a {self.names(proof)}' if proof else ''}.",
            keys.drops.captured and "Captured pieces go to the capturer's hand, unpromoted.",
        )

    def drops(self) -> str:
        v, drops = self.v, self.keys.drops
        if not drops.allowed:
            return ""
        inner = v.chosen("drops.inner_ranks", drops.inner_ranks, v.pawns)
        single = v.chosen("drops.one_per_file", drops.one_per_file)
        no_mate = v.chosen("drops.no_mate", drops.no_mate)
        return _sentences(
            f"A piece in hand may be put on {self.region(v.drop_region)}, if empty, as a move.",
            drops.gravity and "It falls to the lowest empty square of its file.",
            drops.forced and "A player who can drop must.",
            not drops.checks and bool(v.royal) and "A drop may not give check.",
            bool(inner)
            and f"A {self.names(inner)} may not go on its first rank or where it promotes.",
            bool(single) and f"A {self.names(single)} may not be put on a file that has its like.",
            bool(no_mate) and f"Mating by dropping a {self.names(no_mate)} loses.",
        )

    def check(self) -> str:
        v, keys = self.v, self.keys
        if not v.royal and not self.t.last_is_royal:
            return "There is no check: any piece may be left under attack and captured."
        left = _by_side(*(str(count) for count in self.start.checks_left))
        kinds = "piece" if v.whole_army_dies else self.names(v.extinct)
        spare = keys.extinction.count
        last = f"each of its last {spare + 1}" if spare else "its last"
        return _sentences(
            bool(v.royal) and f"The {self.names(v.royal)} may not be left under attack.",
            bool(self.t.last_is_royal) and f"A side may not leave {last} {kinds} under attack.",
            "Checkmate wins.",
            keys.explosions and "So does blowing up a royal piece; enemy ones that touch are safe.",
            not keys.checks and "No move may give check.",
            not keys.kings_may_face
            and "The kings may not face each other on an open rank or file.",
            keys.checks_to_win > 0 and f"The number of checks that wins is {left}.",
        )

    def extinction(self) -> str:
        v, rule = self.v, self.keys.extinction
        if not self.t.groups or self.t.last_is_royal:
            return ""
        kinds = "piece" if v.whole_army_dies else self.names(v.extinct)
        left = f"at most {rule.count} of any {kinds}" if rule.count else f"no {kinds}"
        left = f"at most {rule.count} in all" if rule.count and v.whole_army_dies else left
        return _sentences(
            f"A side left with {left} {_OUTCOMES.get(rule.result, 'draws')}.",
            rule.opponent_count > 0 and f"The opponent must still have {rule.opponent_count}.",
            rule.reply
            and "If the opponent has no more than that, the side gets one move to reply.",
        )

    def goal(self) -> str:
        v, flag = self.v, self.keys.flag
        if not any(v.flag):
            return ""
        return _sentences(
            f"A {self.names_by_side(v.flag_pieces)} wins by reaching {self.region(v.flag)}.",
            flag.count > 1 and f"It takes {flag.count} of them there at once.",
            flag.blocked and "Fewer will do if every square of the goal is occupied.",
            flag.safe and "It must not be under attack there.",
            flag.reply and not flag.safe and "The opponent gets one move to reply.",
            flag.reply and flag.safe and "If it is, it wins by surviving one move.",
            bool(self.t.flag_race[1]) and "If Black's king arrives with that move, it is a draw.",
        )

    def line(self) -> str:
        length = self.keys.line
        return f"{length} pieces in a row, straight or diagonal, win." if length else ""

    def stalemate(self) -> str:
        outcome = _OUTCOMES.get(self.keys.stalemate)
        stuck = f"a player with no legal move {outcome}." if outcome else "stalemate is a draw."
        passers = [SIDES[colour] for colour in COLOURS if self.v.may_pass[colour]]
        if len(passers) == 2:
            return "A player with no legal move passes. Two passes in a row are a draw."
        return _sentences(stuck, *(f"{side} passes instead." for side in passers))

    def repetition(self) -> str:
        keys = self.keys
        if not keys.repetitions:
            return "Positions may repeat without end."
        outcome = _OUTCOMES.get(keys.repetition_result)
        verdict = f"the player to move {outcome}" if outcome else "the game is drawn"
        return _sentences(
            f"When a position has occurred {keys.repetitions} times, {verdict}.",
            keys.perpetual_check_loses and "But a player who kept giving check loses.",
        )

    def move_count(self) -> str:
        if not self.keys.move_rule:
            return "No number of moves draws the game."
        resets = [x for x in self.v.letters if self.t.resets[piece_code(x)]]
        events = ["a capture", *["a drop"] * self.keys.drops.allowed]
        events += ["a promotion"] * bool(self.v.pawns or self.v.upgrades)
        events += [f"a {self.names(resets)} move that cannot be undone"] * bool(resets)
        return f"{self.keys.move_rule} moves each without {listed(events)} are a draw."

    def material(self) -> str:
        classes = {x: self.t.material[piece_code(x)] for x in self.v.letters}
        if not self.t.dead_draw or all(value == MAJOR for value in classes.values()):
            return "Too little material never ends the game."
        alone = [x for x, value in classes.items() if value in (MINOR, COLOUR_BOUND)]
        bound = [x for x, value in classes.items() if value == COLOUR_BOUND]
        return _sentences(
            "Bare kings are a draw.",
            bool(alone) and f"So are kings with one {self.names(alone)}.",
            bool(bound) and f"So is any number of {self.names(bound)} pieces on one square colour.",
        )
