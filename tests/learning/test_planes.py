import numpy as np
import pytest
import torch

import ruleshift
from ruleshift.nets.planes import Planes, move_places, planes_of
from ruleshift.nets.trunk import Trunk, folded


def named_planes(position):
    game = position.game
    return dict(zip(Planes(game).names, planes_of(game, [position.state])[0].numpy(), strict=True))


def test_planes_show_chess_from_the_movers_side():
    planes = named_planes(
        ruleshift.load("crazyhouse").position("4k3/8/2n5/8/8/8/8/R3K3[PPq] b Q -")
    )
    assert np.argwhere(planes["piece N: owner 0"]).tolist() == [[2, 2]]
    assert np.argwhere(planes["piece R: owner 1"]).tolist() == [[7, 0]]
    assert (planes["hand P: owner 1"] == 2 / 8).all()
    assert (planes["hand Q: owner 0"] == 1 / 8).all()
    assert not planes["hand P: owner 0"].any()
    assert planes["castling: ours 0"].all()
    assert sum(planes[f"castling: theirs {rights}"].all() for rights in (1, 2, 3)) == 1


def test_planes_show_where_stones_lie():
    planes = named_planes(ruleshift.load("connect-four").start().play("2").play("7"))
    own, other = (planes[f"lines with gravity: cell: content {content}"] for content in (25, 26))
    assert (np.argwhere(own).tolist(), np.argwhere(other).tolist()) == ([[5, 1]], [[5, 6]])


@pytest.mark.parametrize(
    ("name", "board", "maps"),
    [("chess", (8, 8), 12), ("go-9x9", (9, 9), 1), ("hex-7x7", (7, 7), 1), ("othello", (8, 8), 1)],
)
def test_every_cell_has_a_place_for_its_moves(name, board, maps):
    game = ruleshift.load(name)
    names, places = move_places(game)
    assert len(names) == maps
    assert set(places.tolist()) == {-1, *range(maps * board[0] * board[1])}
    assert (Planes(game).height, Planes(game).width) == board


def test_a_folded_trunk_gives_the_same_as_its_last_layer():
    torch.manual_seed(0)
    trunk, planes = Trunk(3, 8, 2), torch.rand(5, 3, 4, 6)
    trunk(planes).sum().backward()
    layers = list(trunk.eval().layers(planes))
    assert [layer.shape for layer in layers] == [(5, 8, 4, 6)] * 3
    assert torch.allclose(folded(trunk)(planes), layers[-1], atol=1e-5)
