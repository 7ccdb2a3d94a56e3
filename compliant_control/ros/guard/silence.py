"""When a controller counts as gone."""

from dataclasses import dataclass


@dataclass
class Silence:
    """Counts the joint states that find no new command. It reads no clock.

    A stall of the driver or of the whole machine brings no states, so it counts for nothing. The
    burst that may follow one must also last `shortest_ns`, so the controller has time to answer.
    """

    tolerated: int
    shortest_ns: int
    armed: bool = False
    """Whether a command has ever been heard."""
    states: int = 0
    _alive: bool = False
    _began_ns: int = 0

    def command(self) -> None:
        """A command was heard. The first one arms the watchdog."""
        self.armed = True
        self.sign_of_life()

    def sign_of_life(self) -> None:
        """Begin the count anew."""
        self._alive = True
        self.states = 0

    def too_long(self, now_ns: int) -> bool:
        """Count a state."""
        if self._alive or not self.armed:
            self._alive = False
            return False
        if self.states == 0:
            self._began_ns = now_ns
        self.states += 1
        return self.states >= self.tolerated and now_ns - self._began_ns >= self.shortest_ns
