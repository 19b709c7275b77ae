"""Where egs, local, steps, utils, conf and lexicon are."""

import os
from pathlib import Path


def project_root() -> Path:
    """The folder that a wheel carries inside the package, or else the checkout."""
    package = Path(__file__).resolve().parent
    return package / "share" if (package / "share").is_dir() else package.parents[1]


def cache_folder() -> Path:
    """The user's own, for kernels and downloads."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "ulimi")
