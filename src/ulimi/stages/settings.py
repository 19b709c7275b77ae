"""Settings: conf/defaults.yaml, then a recipe's conf.yaml, then --set. Keys are `section.name`."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ulimi.errors import UlimiError
from ulimi.root import project_root
from ulimi.text.reader import parse_yaml, read_yaml

Settings = Mapping[str, Any]
_MAY_BE_ZERO = re.compile(r".*\.(duration_weight|dropout|noise|masking|boost|speaker_dimension|context)")


def load_settings(
    files: Iterable[Path] = (), assignments: Iterable[str] = (), defaults_file: str = "conf/defaults.yaml"
) -> dict[str, Any]:
    """The defaults, changed by YAML files and then by KEY=VALUE assignments."""
    defaults = read_settings(project_root() / defaults_file)
    settings = dict(defaults)
    for file in files:
        for key, value in read_settings(file).items():
            settings[key] = _checked(defaults, key, value, str(file))
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise UlimiError(f"--set {assignment}: expected KEY=VALUE")
        settings[key] = _checked(defaults, key, _parse(defaults.get(key), text), "--set")
    return settings


def is_enabled(settings: Settings, section: str) -> bool:
    """What is enabled by `auto` is left out when a lexicon or LM is given, since those are used as they are.

    Naming an LM to rescore with asks for rescoring.
    """
    value = settings[f"{section}.enabled"]
    if value != "auto":
        return bool(value)
    return not (settings["lexicon.file"] or settings["lm.file"]) or (
        section == "rescore" and bool(settings["rescore.lm"])
    )


def or_auto(value: int | str, automatic: int) -> int:
    return automatic if isinstance(value, str) else value


def read_settings(path: Path) -> dict[str, Any]:
    sections = read_yaml(path)
    if not all(isinstance(section, dict) for section in sections.values()):
        raise UlimiError(f"{path}: expected sections of settings, as in conf/defaults.yaml")
    return {f"{name}.{key}": value for name, section in sections.items() for key, value in section.items()}


def _is_text(default: Any) -> bool:
    return isinstance(default, str) and default != "auto"


def _parse(default: Any, text: str) -> Any:
    if _is_text(default):
        return text
    if isinstance(default, list) and not text.startswith("["):
        return [_parse(_item_like(default), item) for item in text.split(",") if item]
    return parse_yaml(text, "--set")


def _item_like(default: list[Any]) -> Any:
    """Lists that are empty by default hold text."""
    return default[0] if default else ""


def _checked(defaults: Settings, key: str, value: Any, source: str) -> Any:
    if key not in defaults:
        close = difflib.get_close_matches(key, defaults, 1)
        hint = f"did you mean {close[0]}?" if close else "the files in conf/ list them"
        raise UlimiError(f"{source}: there is no setting {key}; {hint}")
    try:
        if key.endswith(".enabled"):
            return value if value == "auto" else _like(True, value)
        if _MAY_BE_ZERO.fullmatch(key) and value == 0:
            return 0.0 if isinstance(defaults[key], float) else 0
        if key.endswith(".dropout") and _like(defaults[key], value) >= 1:
            raise ValueError("a share below 1")
        return _like(defaults[key], value)
    except ValueError as expected:
        raise UlimiError(f"{source}: {key} must be {expected}, not {value!r}") from None


def _like(default: Any, value: Any) -> Any:
    """`value` as the kind of thing that `default` is. A number with a positive default must be positive."""
    if isinstance(default, list):
        if not isinstance(value, list) or (default and not value):
            raise ValueError("a list")
        return [_like(_item_like(default), item) for item in value]
    if _is_text(default):
        if value is None:
            return ""
        if type(value) not in (str, int):
            raise ValueError("text")
        return str(value)
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise ValueError("true or false")
    elif isinstance(default, float):
        if isinstance(value, str) and re.fullmatch(r"[\d.]+[eE]-?\d+", value):  # YAML takes 1e-7 for text
            value = float(value)
        if type(value) not in (int, float) or not math.isfinite(value) or value <= 0 < default:
            raise ValueError("a positive number" if default > 0 else "a number")
        return float(value)
    elif value != default and not (type(value) is int and value > 0):
        raise ValueError("a positive whole number" + (" or auto" if default == "auto" else ""))
    return value
