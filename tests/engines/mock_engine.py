"""A small engine for tests: `mock_engine.py LOG BEHAVIOUR`. It logs its process id and its input.

It speaks UCI or GTP, whichever it is spoken to in, and always chooses alike. BEHAVIOUR is what it
does when asked for a move: play, crash, hang, chatter, illegal or resign; `mute` never speaks.
"""

import os
import sys
import time

log, behaviour = sys.argv[1:3]
OPTIONS = """id name Mock
option name Skill Level type spin default 1 min 0 max 20
option name Style type combo default Calm var Calm var Very Wild
option name Book type string default <empty>
uciok"""


def say(text):
    print(text, flush=True)


def misbehave():
    if behaviour == "crash":
        print("out of cheese", file=sys.stderr)
        sys.exit(3)
    if behaviour == "hang":
        time.sleep(60)
    while behaviour == "chatter":
        say("info depth 1")


def chess_move(words):
    import chess

    board = chess.Board() if words[0] == "startpos" else chess.Board(" ".join(words[1:7]))
    for move in words[words.index("moves") + 1 :] if "moves" in words else ():
        board.push_uci(move)
    return "e2e5" if behaviour == "illegal" else min(move.uci() for move in board.legal_moves)


def gtp_answer(command, words, board):
    if command == "list_commands":
        return "boardsize\nclear_board\nplay\ngenmove\nlevel"
    if command == "boardsize":
        board["size"] = int(words[0])
    elif command == "clear_board":
        size = range(board["size"])
        board["free"] = [f"{'ABCDEFGH'[x]}{y + 1}" for x in size for y in size]
    elif command == "play":
        board["free"].remove(words[1].upper())
    elif command == "genmove":
        misbehave()
        return {"illegal": "Z99", "resign": "RESIGN"}.get(behaviour) or board["free"].pop(0)
    return ""


def main():
    board = {}
    for line in sys.stdin:
        with open(log, "a") as file:  # noqa: PTH123
            file.write(f"{os.getpid()} {line}")
        command, *words = line.split()
        if behaviour == "mute":
            time.sleep(60)
        elif command == "quit":
            return
        elif command in ("uci", "isready"):
            say(OPTIONS if command == "uci" else "readyok")
        elif command == "position":
            board["position"] = words
        elif command == "go":
            misbehave()
            say(f"bestmove {chess_move(board['position'])}")
        elif command not in ("setoption", "ucinewgame"):
            say(f"= {gtp_answer(command, words, board)}\r\n\r")


main()
