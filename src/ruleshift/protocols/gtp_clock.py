"""One side's clock under GTP: main time, and then Canadian byo-yomi."""

import ruleshift


class Clock:
    def __init__(self, main: float, period: float = 0.0, stones: int = 0) -> None:
        """After `main` seconds, each `stones` moves must be made in `period` seconds."""
        self._period, self._stones = period, stones if period else 0
        self.left, self.stones_left = main, 0
        """`stones_left` is 0 during the main time."""
        self._renew()

    def limits(self, position: "ruleshift.Position") -> "ruleshift.Limits":
        if self.stones_left:
            return ruleshift.Limits.on_clock(position, self.left, moves_to_go=self.stones_left)
        # The byo-yomi to come is as good as an increment.
        later = self._period / self._stones if self._stones else 0.0
        return ruleshift.Limits.on_clock(position, self.left + later, later)

    def spend(self, seconds: float) -> None:
        """Count a move, in case the controller never says what is left."""
        self.left -= seconds
        self._renew()
        if self.stones_left == 1:
            self.left, self.stones_left = self._period, self._stones
        elif self.stones_left:
            self.stones_left -= 1

    def _renew(self) -> None:
        if self.left <= 0 and self._stones and not self.stones_left:
            self.left, self.stones_left = self.left + self._period, self._stones
