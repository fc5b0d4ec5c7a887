"""Faults in a data set, gathered so that the user can mend them all in one go."""

from collections.abc import Sequence

from uav_mmyolo.errors import UserError

_SHOWN = 40


class DataProblems(UserError):
    """Each of `problems` names a file, a line where there is one, and a remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems: Sequence[str] = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"the data has {len(self.problems):,} problems:", *self.problems[:_SHOWN]]
        if len(self.problems) > _SHOWN:
            lines.append(
                f"and {len(self.problems) - _SHOWN:,} more. `uav-mmyolo data PATH --json` lists all."
            )
        return "\n  ".join(lines)
