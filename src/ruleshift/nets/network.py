"""A network that PyTorch runs on batches of positions, on any device."""

from abc import ABC, abstractmethod

import torch
from torch import nn
from torch.nn import functional

from ruleshift.games.features import NO_FEATURE
from ruleshift.nets.deferred import NO_PLACE
from ruleshift.nets.embedding import Table


def summed(rows: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    """[B, W]: the sums of the rows that indices [B, K] name."""
    return functional.embedding_bag(indices, rows, mode="sum", padding_idx=NO_FEATURE)


class SharedRows(nn.Module):
    """A `Table` for PyTorch's own gradients. Calling it gives each feature's sum."""

    parts: torch.Tensor

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.rows = nn.Parameter(torch.tensor(table.rows))
        self.register_buffer("parts", torch.tensor(table.parts), persistent=False)

    def forward(self) -> torch.Tensor:
        return summed(self.rows, self.parts)


class Network(nn.Module, ABC):
    """Features, int32[B, slots], to advantages [B] and notes [B, note_width]: see `deferred`."""

    places: torch.Tensor
    note_width: int
    position_bytes: int
    """Roughly, the working memory of one position."""
    fullest_batch: int
    """More positions than this would make no GPU faster."""

    @abstractmethod
    def move_rows(self) -> torch.Tensor:
        """[move features, P]"""

    def move_logits(self, notes: torch.Tensor, move_features: torch.Tensor) -> torch.Tensor:
        """[B, M] for the features [B, M, slots] of each position's moves."""
        rows, features = self.move_rows(), move_features.flatten(1).long()
        logits = (notes[:, : rows.shape[1]] @ rows.T).gather(1, features)
        if self.note_width > rows.shape[1]:
            places = self.places[features].long()
            logits = logits + notes.gather(1, places) * (places != NO_PLACE)
        return logits.view(move_features.shape).sum(dim=2)
