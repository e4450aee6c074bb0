"""A frozen model of any kind, its untrained twin and its raw input, as vectors for a probe."""

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ruleshift.errors import ModelError
from ruleshift.games.game import Game
from ruleshift.kernel import Array
from ruleshift.nets import alphago, residual
from ruleshift.nets.convolutional import Convolutional, Residual
from ruleshift.nets.file import FileCard, ModelFile, damaged
from ruleshift.nets.inputs import features_of
from ruleshift.nets.model import Model, sparse_model
from ruleshift.nets.network import summed
from ruleshift.nets.own import OwnNet
from ruleshift.nets.trainable import SparseNetwork
from ruleshift.nets.trunk import Trunk, folded
from ruleshift.representations import trunks
from ruleshift.representations.positions import Positions
from ruleshift.representations.samples import TRAINING, Samples, drawn
from ruleshift.representations.trunks import TrunkCard, pooled, quickly, seeded, settled

Layers: TypeAlias = dict[str, torch.Tensor]
"""[B, features] by name."""
Reader: TypeAlias = Callable[[Array], Layers]
"""Of rows."""
MOST_RAW_SIDE = 32


class Readers(NamedTuple):
    model: Reader
    untrained: Reader
    input: Reader


def readers_of(
    file: ModelFile | Model, own: OwnNet | None, samples: Samples, device: torch.device
) -> Readers:
    """Raises ModelError unless the model has layers, and fits the samples."""
    kind = "sparse" if isinstance(file, Model) else file.kind
    if own and kind != residual.KIND:
        raise ModelError(f"{file.source}: this is a {kind} model, not {own.name}. Leave out --net.")
    if isinstance(file, ModelFile) and kind == trunks.KIND:
        return _pretrained(file, samples, device)
    if not isinstance(samples, Positions):
        raise ModelError(f"{file.source}: this model learned a game. Probe it on game records.")
    game = samples.game
    if isinstance(file, Model) or kind == "sparse":
        model = file if isinstance(file, Model) else sparse_model(file)
        return _sparse({"": (model, game)}, samples)
    if kind == residual.KIND:
        loaded = residual.load_residual(file, own, "--net ")
        trained, fresh = loaded.network(game), Convolutional(game, loaded.shape, loaded.card.seed)
        if own:
            return _own(own, trained.body, fresh.body, samples)
        assert isinstance(trained.body, Residual) and isinstance(fresh.body, Residual)
        return _trunks(trained.body.trunk, fresh.body.trunk, samples, device)
    if kind == alphago.KIND:
        both = alphago.alphago_model(file, game)
        named = {"policy ": (both.policy, alphago.policy_view(game)), "value ": (both.value, game)}
        if networks := {name: (net, view) for name, (net, view) in named.items() if net}:
            return _sparse(networks, samples)
    raise ModelError(
        f"{file.source}: this {kind} model has no layer between its input and its output, "
        "so there is nothing to probe."
    )


def _pretrained(file: ModelFile, samples: Samples, device: torch.device) -> Readers:
    card, shape = file.card(TrunkCard), residual.trunk_shape(file)
    if card.planes != samples.planes:
        raise ModelError(
            f"{file.source}: this trunk learned {file.card(FileCard).rules.get('name')}, whose "
            f"planes are not those of {samples.name}. Pretrain one on this kind of data."
        )
    trained, fresh = (seeded(card.seed, lambda: Trunk(len(card.planes), *shape)) for _ in range(2))
    if not residual.load_tensors(trained, residual.trunk_tensors(file)):
        raise damaged(file.source)
    return _trunks(trained, fresh, samples, device)


def _settled(fresh: trunks.Module, samples: Samples) -> trunks.Module:
    """Without statistics of the data, an untrained network would be too weak a baseline."""
    inputs = samples.inputs(drawn(samples.parts[TRAINING], 512, np.random.default_rng(0)))
    return settled(fresh, lambda network: network(inputs))


def _raw_planes(samples: Samples, rows: Array) -> Layers:
    whole = samples.pictures(rows)
    if samples.cell > 1 and samples.shape[0] > MOST_RAW_SIDE:
        whole = functional.adaptive_avg_pool2d(whole, MOST_RAW_SIDE)
    # A fact about the whole position fills a plane. Once is enough, and the fit is twice as quick.
    points = whole[:, : samples.local_planes].flatten(1)
    facts = whole[:, samples.local_planes :, 0, 0]
    return {"whole": torch.cat([points, facts], dim=1), "pooled": pooled(samples.in_cells(whole))}


def _trunks(trained: Trunk, fresh: Trunk, samples: Samples, device: torch.device) -> Readers:
    names = ["stem", *(f"block {number + 1}" for number in range(trained.depth))]

    def read(trunk: Trunk, rows: Array) -> Layers:
        inputs = samples.inputs(rows).to(device)
        with quickly(device):
            layers = list(trunk.layers(inputs))
        return {name: pooled(layer.float()).cpu() for name, layer in zip(names, layers)}

    model, untrained = (
        functools.partial(read, folded(x).to(device)) for x in (trained, _settled(fresh, samples))
    )
    return Readers(model, untrained, functools.partial(_raw_planes, samples))


def _own(own: OwnNet, trained: nn.Module, fresh: nn.Module, samples: Samples) -> Readers:
    """The layers of a user's module are its children, or the members of those that are lists."""

    def read(body: nn.Module, rows: Array) -> Layers:
        layers: Layers = {}

        def keep(name: str, module: nn.Module, inputs: object, output: object) -> None:
            if isinstance(output, torch.Tensor) and output.shape[:1] == rows.shape:
                layers[name] = pooled(output.float()).clone()

        named = []
        for name, child in body.named_children():
            members = child.named_children() if isinstance(child, nn.ModuleList) else ()
            named += [(name, child), *((f"{name}.{key}", member) for key, member in members)]
        hooks = [x.register_forward_hook(functools.partial(keep, name)) for name, x in named]
        with own.blamed():
            body(samples.inputs(rows))
        for hook in hooks:
            hook.remove()
        if not layers:
            raise ModelError(f"{own.path}: {own.name} calls no submodule, so it has no layers.")
        return layers

    with own.blamed():
        fresh = seeded(0, lambda: _settled(fresh, samples))
    model, untrained = (functools.partial(read, body.eval()) for body in (trained, fresh))
    return Readers(model, untrained, functools.partial(_raw_planes, samples))


def _sparse(networks: dict[str, tuple[Model, Game]], samples: Positions) -> Readers:
    """networks: by the prefix of their layers' names, with the game that gives their features."""
    trained, fresh = dict[str, Layers](), dict[str, Layers]()
    for prefix, (model, view) in networks.items():
        model.card.check_fits(view, model.source)
        model.check_shapes()
        twin = SparseNetwork(view, model.widths, model.card.seed)
        for nets, arrays in ((trained, model.tensors), (fresh, twin.model_tensors(twin.weights()))):
            nets[prefix] = {name: torch.tensor(x).float() for name, x in arrays.items()}

    def active(view: Game, rows: Array) -> torch.Tensor:
        return torch.from_numpy(features_of(view, samples.states(rows))).long()

    def read(weights: dict[str, Layers], rows: Array) -> Layers:
        layers = {}
        for prefix, net in weights.items():
            sums = summed(net["rows"], active(networks[prefix][1], rows))
            hidden = layers[f"{prefix}hidden"] = (sums + net["hidden_bias"]).relu()
            for head in ("value", "policy"):
                layer = functional.linear(hidden, net[f"{head}_layer"], net[f"{head}_layer_bias"])
                layers[f"{prefix}{head} head"] = layer.relu()
        return layers

    def raw(rows: Array) -> Layers:
        features = active(samples.game, rows)
        owners, slots = features.nonzero(as_tuple=True)  # NO_FEATURE is 0, and has no column.
        places, ones = torch.stack([owners, features[owners, slots] - 1]), torch.ones(len(owners))
        shape = len(rows), samples.game.features.size - 1
        return {"features": torch.sparse_coo_tensor(places, ones, shape, check_invariants=True)}

    return Readers(functools.partial(read, trained), functools.partial(read, fresh), raw)
