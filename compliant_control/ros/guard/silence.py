"""When a controller counts as gone."""


class Silence:
    """Counts the joint states that find no new command. It reads no clock.

    A stall of the driver or of the whole machine brings no states, so it counts for nothing. The
    burst that may follow one must also last `shortest_ns`, so the controller has time to answer.
    """

    def __init__(self, tolerated: int, shortest_ns: int) -> None:
        self._tolerated, self._shortest_ns = tolerated, shortest_ns
        self.armed = False
        """Whether a command has ever been heard."""
        self.states = 0
        self._alive, self._began_ns = False, 0

    def command(self) -> None:
        self.armed = True
        self.sign_of_life()

    def sign_of_life(self) -> None:
        self._alive, self.states = True, 0

    def too_long(self, now_ns: int) -> bool:
        """Count a state."""
        if self._alive or not self.armed:
            self._alive = False
            return False
        if self.states == 0:
            self._began_ns = now_ns
        self.states += 1
        return self.states >= self._tolerated and now_ns - self._began_ns >= self._shortest_ns
