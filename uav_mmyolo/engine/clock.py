"""How far a run has come, in epochs or in minutes, and whether it has been asked to stop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.dist import all_reduce


class RunClock:
    """The time and the stop request that all ranks agree on.

    Args:
        minutes: The run's length, in place of `max_epochs`.
        started: When the run's set-up began, on `time.monotonic`.

    Attributes:
        seconds: As of the last `tick`, earlier parts of a resumed run included.
        reserve: Seconds to keep for the last step and validation.
        stop_signal: The number of the signal that asked for a stop, or 0.
    """

    def __init__(self, max_epochs: int, minutes: float | None, started: float) -> None:
        self.max_epochs, self.minutes = max_epochs, minutes
        self.seconds, self.reserve, self.stop_signal = 0.0, 0.0, 0
        self._started, self._received = started, 0

    def carry_on_from(self, seconds: float) -> None:
        self._started -= seconds
        self.seconds = seconds

    def tick(self) -> None:
        """Every rank must call it at the same point."""
        reading = torch.tensor([time.monotonic() - self._started, self._received], dtype=torch.float64)
        all_reduce(reading, "max")
        self.seconds, self.stop_signal = float(reading[0]), int(reading[1])

    def progress(self, epochs_done: float) -> float:
        """From 0 to 1."""
        if self.minutes is None:
            return min(1.0, epochs_done / self.max_epochs)
        return min(1.0, self.seconds / max(60 * self.minutes - self.reserve, 1e-9)) if epochs_done else 0.0

    def total_epochs(self, epochs_done: float) -> float:
        """The run's length, which for a timed run is an estimate."""
        if self.minutes is None:
            return self.max_epochs
        return epochs_done / self.progress(epochs_done) if epochs_done else float("inf")

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Turn the first Ctrl-C or SIGTERM into `stop_signal`. A later Ctrl-C interrupts at once."""
        first_received = 0.0

        def receive(number: int, frame: Any) -> None:
            nonlocal first_received
            if not self._received:
                self._received, first_received = number, time.monotonic()
            elif number == signal.SIGINT and time.monotonic() > first_received + 1:  # Launchers repeat it.
                raise KeyboardInterrupt

        handled = (
            (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        )
        previous = {number: signal.signal(number, receive) for number in handled}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
