"""The sparse network wholly in PyTorch, as a GPU plays and trains it."""

import numpy as np
import torch

from ruleshift.kernel import Array
from ruleshift.nets.deferred import NO_PLACE
from ruleshift.nets.network import Network, SharedRows, summed
from ruleshift.nets.sparse import HIDDEN_UNIT, WEIGHT_UNIT, Weights
from ruleshift.nets.trainable import SparseNetwork, dense_layers


class _Sparse(Network):
    fullest_batch = 65_536

    def __init__(self, hidden: int, move_rows: Array) -> None:
        super().__init__()
        count, self.note_width = move_rows.shape
        self.position_bytes = 16 * hidden
        places = torch.full((count,), NO_PLACE, dtype=torch.int32)
        self.register_buffer("places", places, persistent=False)


class PackedSparse(_Sparse):
    """For play, with the very numbers that the CPU's kernels read."""

    rows: torch.Tensor
    moves: torch.Tensor

    def __init__(self, weights: Weights) -> None:
        hidden, policy = len(weights.hidden_bias), weights.move_rows.shape[1]
        super().__init__(hidden, weights.move_rows)
        heads = weights.heads.transpose(0, 2, 1, 3).reshape(-1, hidden) / WEIGHT_UNIT
        output, skip, bias = np.split(weights.output, [-hidden - 1, -1])
        for name, array in {
            "rows": weights.rows / HIDDEN_UNIT,
            "hidden_bias": weights.hidden_bias / HIDDEN_UNIT,
            "value_layer": heads[:-policy],
            "value_layer_bias": weights.head_bias[:-policy],
            "value_output": output,
            "value_skip": skip * HIDDEN_UNIT,
            "value_bias": bias,
            "policy_layer": heads[-policy:],
            "policy_layer_bias": weights.head_bias[-policy:],
            "moves": weights.move_rows,
        }.items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return dense_layers(self, summed(self.rows, features), 1.0)

    def move_rows(self) -> torch.Tensor:
        return self.moves


class LearningSparse(_Sparse):
    """For training, with PyTorch's gradients for the tables too."""

    def __init__(self, dense: SparseNetwork) -> None:
        super().__init__(len(dense.hidden_bias), dense.move_table.sums)
        self.dense = dense
        self.table, self.move_table = SharedRows(dense.table), SharedRows(dense.move_table)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.dense(summed(self.table(), features))

    def move_rows(self) -> torch.Tensor:
        return self.move_table()

    def model_tensors(self, state: dict[str, Array]) -> dict[str, Array]:
        """The tensors of a model file, from `state_dict()` or an average of them."""
        names = {"table.rows": "rows", "move_table.rows": "move_rows"}
        return self.dense.model_tensors(
            {names.get(name, name.removeprefix("dense.")): x for name, x in state.items()}
        )
