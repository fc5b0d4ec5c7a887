"""What a launcher's variables say of this process. Reading them needs no torch."""

import os


def is_launched() -> bool:
    return "WORLD_SIZE" in os.environ


def is_first_rank() -> bool:
    return not is_launched() or int(os.environ.get("RANK", 0)) == 0


def ranks_on_this_machine() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))
