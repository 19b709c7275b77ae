"""Making sure of torch before a module that imports it is loaded."""

from ulimi import extras
from ulimi.errors import UlimiError

NO_TORCH = "torch is not installed; ulimi's extra `neural` has it"


def require_torch(advice: str = "") -> None:
    if not extras.obtain("torch", "neural"):
        raise UlimiError(f"{NO_TORCH}{advice}")


def require_transformers() -> None:
    require_torch()
    if not extras.obtain("transformers", "pretrained"):
        raise UlimiError("transformers is not installed; ulimi's extra `pretrained` has it")
