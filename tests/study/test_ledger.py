"""Stored games survive being cut short at any point."""

import random

import pytest

import ruleshift
from ruleshift.balance.ledger import Entry, Ledger, Mark, Scribe
from ruleshift.balance.series import Series
from ruleshift.balance.subjects import subjects_of
from ruleshift.records import read_games


@pytest.fixture
def series():
    [subject] = subjects_of([ruleshift.load("tic-tac-toe")], None)
    return Series(subject, "rung", 10, subject.game)


@pytest.fixture
def games(series):
    dice, entries = random.Random(0), []
    for index in range(9):
        position, codes = series.game.start(), []
        while position.result is None:
            codes.append(dice.choice(position.codes))
            position = position.play_code(codes[-1])
        entries.append(Entry(0, codes, position.result, position.ending(), len(codes), index % 3))
    return entries


def add(ledger, entries):
    spell, numbered = Scribe.of(ledger.series).spell, enumerate(entries, ledger.mark.games)
    ledger.append(entries, b"".join(spell(index, entry) for index, entry in numbered))


def recorded(ledger):
    return [list(each.codes) for each in read_games(ledger.records, ledger.series.game)]


def test_games_beyond_the_mark_are_neither_lost_nor_counted_twice(tmp_path, series, games):
    ledger = Ledger(tmp_path, series, Mark())
    add(ledger, games[:4])
    mark = ledger.mark
    add(ledger, games[4:7])
    ledger.records.write_bytes(ledger.records.read_bytes()[:-5])
    ledger = Ledger(tmp_path, series, mark)
    add(ledger, games[4:])
    assert list(ledger.read()) == games
    assert ledger.mark.by_model == {0: 3, 1: 3, 2: 3}
    assert list(ledger.read(2)) == games[:2]
    assert recorded(ledger) == [game.codes for game in games]


def test_deleted_records_come_back_and_edited_ones_are_kept(tmp_path, series, games):
    ledger = Ledger(tmp_path, series, Mark())
    add(ledger, games)
    ledger.records.unlink()
    assert recorded(Ledger(tmp_path, series, ledger.mark)) == [game.codes for game in games]
    edited = ledger.records.read_text() * 2
    ledger.records.write_text(edited)
    assert Ledger(tmp_path, series, ledger.mark).records.read_text() == edited


def test_records_that_were_cut_short_are_named_and_not_added_to(tmp_path, series, games):
    ledger = Ledger(tmp_path, series, Mark())
    add(ledger, games[:2])
    ledger.records.write_text(ledger.records.read_text() * 2)
    add(ledger, games[2:4])
    mark, cut = ledger.mark, ledger.records.read_bytes()[:-5]
    ledger.records.write_bytes(cut)
    with pytest.raises(ruleshift.InputError, match=r"games-10\.jsonl.*shorter.*remove it"):
        add(Ledger(tmp_path, series, mark), games[4:])
    assert ledger.records.read_bytes() == cut
    ledger.records.unlink()
    Ledger(tmp_path, series, mark)  # It comes back without the edit, and so is shorter still.
    add(ledger := Ledger(tmp_path, series, mark), games[4:])
    assert recorded(ledger) == [game.codes for game in games]


def test_a_damaged_journal_is_named(tmp_path, series, games):
    ledger = Ledger(tmp_path, series, Mark())
    add(ledger, games)
    ledger.journal.write_bytes(b"?" * ledger.mark.journal_bytes)
    with pytest.raises(ruleshift.InputError, match=r"10\.jsonl.*damaged"):
        list(ledger.read())
    ledger.journal.unlink()
    with pytest.raises(ruleshift.InputError, match=r"10\.jsonl.*missing"):
        Ledger(tmp_path, series, ledger.mark)
