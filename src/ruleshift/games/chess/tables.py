"""A variant as the tables that the kernels read."""

import math

import numpy as np

from ruleshift.games.chess.gaits import Gait, as_sets, lay_out, words
from ruleshift.games.chess.layout import (
    COLOUR_BOUND,
    EMPTY,
    EVERY_PIECE,
    EX_PAWN,
    LEADER,
    MAJOR,
    MAX_TERMS,
    MINOR,
    NEIGHBOURS,
    NO_SQUARE,
    PLAIN,
    QUIET,
    ROOK_LINES,
    TABLES,
    UPGRADED,
    WALL,
    WHITE,
    Record,
    piece_code,
    piece_letter,
    tables_of,
)
from ruleshift.games.chess.sets import Squares, get, put
from ruleshift.games.chess.variant import FILES, Variant
from ruleshift.kernel import Array
from ruleshift.rules.betza import Style, Term, parse

VALUES = {"win": 1, "draw": 0, "loss": -1}
WORTH_PER_SQUARE = 6
"""Makes a knight worth about 30."""
MAX_WORTH = 240


class Tables:
    """The memory of a variant's tables, and the steps that fill it."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.memory = TABLES.allocate()
        self.t: Record = tables_of(self.memory)
        self.most_moves = 1
        """No piece has more moves."""
        self._first_terms: dict[bytes, int] = {}
        self._term_count = 0
        self._fill_geometry()
        for piece, letter in variant.pieces.items():
            self._fill_gaits(piece, letter)
            self._fill_roles(piece, letter)
        self._fill_promotions()
        self._fill_drops()
        self._fill_switches()
        self._fill_endings()
        self._choose_legality()

    def _fill_geometry(self) -> None:
        v, t = self.variant, self.t
        every = range(v.squares)
        t.width, t.squares = v.width, v.squares
        t.seen[:, : v.squares] = [list(every), [v.flip(square) for square in every]]
        t.mirror[: v.squares] = [v.mirror(square) for square in every]
        t.mirror[NO_SQUARE] = NO_SQUARE
        put(v.board, t.board)
        put(sum(1 << i for i in every if sum(divmod(i, v.width)) % 2 == 0), t.dark)
        t.files[: v.width] = words(
            [sum(1 << i for i in every[x :: v.width]) for x in range(v.width)]
        )
        for index, (x, y) in enumerate([(1, 0), (-1, 1), (0, 1), (1, 1)]):
            t.line_steps[index] = y * v.width + x
            put(sum(1 << i for i in every if 0 <= i % v.width + x < v.width), t.line_starts, index)
        t.zone, t.en_passant, t.flag = (words(list(r)) for r in (v.zone, v.en_passant, v.flag))
        self._add_gait(ROOK_LINES, parse("R"), WHITE, v.board)
        self._add_gait(NEIGHBOURS, parse("K"), WHITE, v.board)

    def _add_gait(self, index: int, terms: tuple[Term, ...], colour: int, room: Squares) -> Gait:
        v, t = self.variant, self.t
        home = v.double_step[colour] if any(term.first_only for term in terms) else 0
        gait = lay_out(terms, 1 - 2 * colour, v.width, v.height, home)
        content = bytes(gait.styles) + gait.terms.tobytes()
        if content not in self._first_terms:
            first = self._first_terms[content] = self._term_count
            self._term_count += len(gait.styles)
            if self._term_count > MAX_TERMS:
                raise v.error("pieces", f"have over {MAX_TERMS} lines and lame leaps in all")
            t.terms[first : self._term_count - 1, : v.squares] = gait.terms
            t.styles[first : self._term_count] = gait.styles
        t.first_term[index] = self._first_terms[content]
        put(room, t.region, index)
        t.leaps[index, : v.squares] = gait.leaps & t.region[index]
        # Whether a move can be undone, or a piece is stranded, is judged without its region.
        t.span[index, : v.squares] = gait.span & t.region[index] if index < QUIET else gait.span
        return gait

    def _fill_gaits(self, piece: int, letter: str) -> None:
        v, t, colour = self.variant, self.t, piece & 1
        captures = tuple(term for term in v.terms[letter] if term.captures)
        steps = tuple(term for term in v.terms[letter] if term.moves)
        attack = self._add_gait(piece, captures, colour, v.room(letter, colour))
        quiet = self._add_gait(QUIET + piece, steps, colour, v.room(letter, colour))
        t.rides[piece], t.divergent[piece] = len(attack.terms) > 0, captures != steps
        t.skips[piece] = any(term.first_only for term in steps)
        worth = WORTH_PER_SQUARE * (2 * attack.mobility + quiet.mobility) / 3
        t.worth[piece] = 0 if letter in v.royal else min(math.ceil(worth), MAX_WORTH)
        hits = _as_flags(t.span[piece, : v.squares], v.squares)
        t.sources[colour, : v.squares] |= as_sets(hits.T)
        can_move = quiet.span.any(axis=1) | v.settings.dead_ends
        t.alive[piece] = as_sets(np.atleast_2d(can_move))[0]
        most = int(np.bitwise_count(attack.everything | quiet.everything).sum(axis=1).max())
        choices = len(v.promotions[colour]) * (letter in v.pawns) + (letter in v.upgrades)
        self.most_moves = max(self.most_moves, most * (choices + 1))

    def _fill_roles(self, piece: int, letter: str) -> None:
        v, t, keys = self.variant, self.t, self.variant.settings
        t.letter[piece] = piece_code(letter)
        t.royal[piece], t.pawn[piece] = letter in v.royal, letter in v.pawns
        t.passant[piece] = "e" in v.betza[letter]
        t.resets[piece] = letter in v.chosen("move_rule_pieces", keys.move_rule_pieces, v.pawns)
        t.blast_proof[piece] = letter in v.chosen("blast_proof", keys.blast_proof, v.pawns)
        t.flag_piece[piece] = letter in v.flag_pieces[piece & 1]
        if letter in v.extinct and not v.whole_army_dies:
            t.group[piece] = piece_code(letter) >> 1
        t.material[piece] = self._material(piece, letter)

    def _material(self, piece: int, letter: str) -> int:
        """What the piece's presence means for a draw by material. In doubt, play goes on."""
        v, keys = self.variant, self.variant.settings
        leaders = v.royal or v.extinct
        plain_kings = all(set(v.terms[x]) == set(parse("K")) for x in leaders)
        if v.flag[piece & 1] and self.t.flag_piece[piece]:
            return MAJOR
        if letter in leaders:
            return LEADER if plain_kings or keys.stalemate == "draw" else MAJOR
        could_win = keys.stalemate != "draw" or keys.checks_to_win > 0
        hemmed_in = v.confined.keys() & set(leaders)
        if could_win or hemmed_in or not plain_kings or letter in (*v.pawns, *v.upgrades):
            return MAJOR
        terms = v.terms[letter]
        attacks = {(term.leap, term.limit > 1) for term in terms if term.captures}
        diagonal = all(x == y for (x, y), _ in attacks)
        weak = diagonal or attacks in ({((2, 1), False)}, {((1, 0), False)})
        hops = any(term.style in (Style.CANNON, Style.GRASSHOPPER) for term in terms)
        if letter not in v.chosen(
            "minor_pieces", keys.minor_pieces, [letter] * (weak and not hops)
        ):
            return MAJOR
        bound = all(sum(term.leap) % 2 == 0 for term in terms) and not keys.explosions
        return COLOUR_BOUND if bound else MINOR

    def _fill_promotions(self) -> None:
        v, t = self.variant, self.t
        form = EX_PAWN if v.settings.drops.captured else PLAIN
        for colour, letters in enumerate(v.promotions):
            best_first = sorted(letters, key=lambda letter: -t.worth[piece_code(letter)])
            t.promotions[colour, : len(letters)] = [piece_code(x, form=form) for x in best_first]
        for piece, letter in v.pieces.items():
            colour = piece & 1
            if letter in v.upgrades:
                t.upgrade[piece] = piece_code(letter, colour, UPGRADED)
            elif letter not in v.pawns:
                continue
            near = (v.reach(letter, colour) & t.zone[colour]).any(axis=1)
            t.brink[piece] = as_sets(near[np.newaxis])[0]
            if letter in v.pawns:
                t.pawn_brink[colour] |= t.brink[piece]
            t.brink[piece] |= t.zone[colour]
        t.unnamed_pawn = piece_code(v.pawns[0]) if v.pawns else EMPTY

    def _fill_drops(self) -> None:
        v, t, drops = self.variant, self.t, self.variant.settings.drops
        t.hands, t.drops, t.captures_to_hand = bool(v.hand_letters), drops.allowed, drops.captured
        t.must_drop, t.gravity = drops.allowed and drops.forced, drops.gravity
        t.no_drop_checks = drops.allowed and not drops.checks
        t.hand_pieces[: len(v.hand_letters)] = [piece_code(letter) for letter in v.hand_letters]
        inner = v.chosen("drops.inner_ranks", drops.inner_ranks, v.pawns)
        single = v.chosen("drops.one_per_file", drops.one_per_file)
        no_mate = v.chosen("drops.no_mate", drops.no_mate)
        for piece, letter in v.pieces.items():
            if letter not in v.royal:
                t.to_hand[piece] = piece_code(
                    v.pawns[0] if piece & EX_PAWN else piece_letter(piece)
                )
            if piece < WALL:
                colour = piece & 1
                room = v.drop_region[colour] & v.room(letter, colour) & get(t.alive, piece)
                ends = v.zone[colour] | v.rank(colour * (v.height - 1))
                put(room & ~ends if letter in inner else room, t.drop_region, piece)
                t.one_per_file[piece], t.no_drop_mate[piece] = letter in single, letter in no_mate

    def _fill_switches(self) -> None:
        v, t, keys = self.variant, self.t, self.variant.settings
        t.self_capture, t.must_capture = keys.self_capture, keys.must_capture
        t.explosions, t.may_pass = keys.explosions, v.may_pass
        t.no_checks, t.no_facing = not keys.checks, not keys.kings_may_face
        t.forced_upgrade, t.castling_from = keys.promotion.forced, keys.castling_from_move
        wings = (keys.castling_queenside, 2), (keys.castling_kingside, v.width - 2)
        t.castling_files = [FILES.index(file.lower()) if file else usual for file, usual in wings]

    def _fill_endings(self) -> None:
        v, t, keys = self.variant, self.t, self.variant.settings
        t.stalemate, t.repetition_value = VALUES[keys.stalemate], VALUES[keys.repetition_result]
        t.clock_limit, t.repetitions = 2 * keys.move_rule, keys.repetitions
        t.perpetual_loses = keys.perpetual_check_loses
        t.checks_to_win, t.line = keys.checks_to_win, keys.line
        extinction, flag = keys.extinction, keys.flag
        groups = [EVERY_PIECE] if v.whole_army_dies else [piece_code(x) >> 1 for x in v.extinct]
        t.groups, t.last_is_royal = sum(1 << g for g in groups), extinction.royal and bool(groups)
        t.extinction_value, t.extinction_count = VALUES[extinction.result], extinction.count
        t.extinction_rival, t.extinction_reply = extinction.opponent_count, extinction.reply
        t.flag_count = flag.count if any(v.flag) else 0
        t.flag_reply, t.flag_safe, t.flag_blocked = flag.reply, flag.safe, flag.blocked
        t.flag_race = [flag.reply and letters == v.royal for letters in v.flag_pieces]
        other_wins = [t.groups, t.flag_count, t.checks_to_win, t.line, t.explosions]
        t.special_ends = any([*other_wins, *v.may_pass, t.perpetual_loses])
        only_kings_die = t.explosions and t.last_is_royal and not v.whole_army_dies
        t.dead_draw = (
            keys.material_draw
            and bool(only_kings_die if t.groups else v.royal)
            and not (t.captures_to_hand or t.line or (t.repetitions and t.repetition_value))
        )
        t.wants_to_lose = wants_to_lose = t.stalemate > 0 or (t.groups and t.extinction_value > 0)
        t.zugzwang = wants_to_lose or t.must_capture or t.must_drop or not (v.royal or t.groups)

    def _choose_legality(self) -> None:
        """Pick the fastest test of legality that is exact for these rules."""
        v, t = self.variant, self.t
        attacks = [term for terms in v.terms.values() for term in terms if term.captures]
        only_lines = all(term.style in (Style.LEAP, Style.RIDE) for term in attacks)
        confined_rider = any(t.rides[piece_code(letter)] for letter in v.confined)
        limits = t.no_checks or t.no_facing
        t.open_lines = only_lines and not confined_rider and not limits
        new_kings = set(v.royal) & set(v.upgrades.values())
        simple = only_lines and not (limits or t.no_drop_checks or t.explosions or new_kings)
        t.by_masks = not t.last_is_royal and (simple or not v.royal)
        for piece in v.pieces:
            t.special_origins[piece & 1] |= t.brink[piece]
        if not t.by_masks or not v.settings.dead_ends:
            t.special_origins[:] = t.board


def _as_flags(sets: Array, squares: int) -> Array:
    """uint64[n, 2] to bool[n, squares]."""
    return np.unpackbits(
        sets.astype("<u8").view(np.uint8), axis=1, count=squares, bitorder="little"
    )
