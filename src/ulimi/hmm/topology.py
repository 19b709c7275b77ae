"""HMM topologies, as data."""

from dataclasses import dataclass

import numpy as np

from ulimi.arrays import Array

EXIT = -1
Shape = tuple[tuple[int, int], ...]  # transitions (from, to); every HMM is entered at state 0
SPEECH, PAUSE, REPEATED = range(3)


@dataclass(frozen=True)
class Topology:
    speech: Shape
    silence: Shape
    repeated: Shape | None = None  # for a unit that is followed by itself, where that differs

    @property
    def states(self) -> int:
        return 1 + max(source for source, _ in self.speech + self.silence)

    def allowed(self) -> Array:
        """[shape, from, to] for the shapes SPEECH, PAUSE and REPEATED. The last column is the exit."""
        table = np.zeros((3, self.states, self.states + 1), bool)
        for index, shape in enumerate((self.speech, self.silence, self.repeated or self.speech)):
            for source, target in shape:
                table[index, source, target] = True
        return table


_LEFT_TO_RIGHT = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, EXIT))

# Silence may go back, because a pause holds breaths and clicks in no fixed order.
THREE_STATE = Topology(speech=_LEFT_TO_RIGHT, silence=(*_LEFT_TO_RIGHT, (1, 0), (2, 0), (2, 1)))

# For networks that score every third frame: one frame of the first state, and any number of the second.
_AT_LEAST_ONE = ((0, 1), (0, EXIT), (1, 1), (1, EXIT))
ONE_FRAME = Topology(speech=_AT_LEAST_ONE, silence=_AT_LEAST_ONE)

# A symbol and then the blank, which may be left out unless the same symbol comes next.
_BLANK_AFTER = ((0, 0), (0, 1), (1, 1), (1, EXIT))
CTC = Topology(speech=(*_BLANK_AFTER, (0, EXIT)), silence=((0, 0), (0, EXIT)), repeated=_BLANK_AFTER)

TOPOLOGIES = {"three_state": THREE_STATE, "one_frame": ONE_FRAME, "ctc": CTC}
