"""Commands in place of audio files, as in wav.scp. Those that only decode one file are understood, and not run."""

import re
import shlex
import subprocess
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from ulimi.corpus.manifest import Utterance
from ulimi.errors import UlimiError
from ulimi.stages.jobs import Jobs
from ulimi.stages.output import published_name

_SOX_FORMAT = (
    r"(?:-t \w+ |-[rcbe] [\w.-]+ |--(?:rate|channels|bits|encoding|endian|type)[= ][\w.-]+ |-[RDGqsLB2] |-V\d? )"
)
_FFMPEG_QUIET = r"(?:-(?:v|loglevel|threads) \w+ |-(?:y|nostdin|hide_banner|nostats|vn) )"
_FFMPEG_FORMAT = r"(?:-(?:f|ar|ac|ab|b:a|acodec|c:a|sample_fmt) \w+ )"
_FILE = r"(?P<file>\S+) "
# Each program's arguments, with a space after each. Rates and sample formats are passed over, as we convert anyway.
_DECODERS = {
    "cat": _FILE,
    "flac": rf"(?:-[cdsf]+ |--(?:stdout|decode|silent|totally-silent) )+{_FILE}(?:-[cdsf]+ )*",
    "sph2pipe": rf"(?:-f \w+ |-[pua] |-c (?P<channel>[12]) )*{_FILE}",
    "sox": rf"(?:-t (?!raw)\w+ |-[RDGq] |-V\d? )*{_FILE}{_SOX_FORMAT}*- "
    r"(?:remix (?:-|(?P<channel>[1-9])) |channels 1 |rate (?:-[a-z] )*\w+ |downsample |dither )*",
    "ffmpeg": rf"{_FFMPEG_QUIET}*-i {_FILE}(?:{_FFMPEG_QUIET}|{_FFMPEG_FORMAT}|-map_channel 0\.0\.(?P<index>\d) )*"
    r"(?:-|pipe:1?|/dev/stdout) ",
}
_STDIN = ("-", "pipe:", "pipe:0", "/dev/stdin")


class Decoded(NamedTuple):
    file: str
    channel: int | None


def understood(command: str) -> Decoded | None:
    """The file and channel that a pipeline of decoders gives. None if it may do anything else."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return None
    if re.search(r"[$`\0]", command) or any(word != "|" and not word.strip("();<>|&") for word in words):
        return None
    text, found = "".join(word.replace(" ", "\0") + " " for word in words), None
    for part in text.removesuffix("| ").split("| "):
        program, _, arguments = part.partition(" ")
        if not (match := re.fullmatch(_DECODERS.get(PurePath(program).name, "(?!)"), arguments)):
            return None
        named = match.groupdict()
        if (named["file"] in _STDIN) != (found is not None):
            return None
        found = found or Decoded(named["file"].replace("\0", " "), None)
        if found.channel is None and (named.get("channel") or named.get("index")):
            found = found._replace(channel=int(named.get("index") or int(named["channel"]) - 1))
    return found


def with_commands_run(corpus: Mapping[str, list[Utterance]], out: Path, jobs: Jobs) -> dict[str, list[Utterance]]:
    """Run each remaining command once, in a shell, and keep its audio in `out`."""
    commands = sorted({each.audio for split in corpus.values() for each in split if each.audio.endswith("|")})

    def run(numbered: tuple[int, str]) -> str:
        number, command = numbered
        path = out / f"command_{number:06}_{zlib.crc32(command.encode(errors='replace')):08x}.wav"
        with path.open("wb") as file:
            done = subprocess.run(["bash", "-o", "pipefail", "-c", command[:-1]], stdin=subprocess.DEVNULL, stdout=file,
                                  stderr=subprocess.PIPE, errors="replace", check=False)  # fmt: skip
        if done.returncode:
            raise UlimiError(f"`{command}` failed: {done.stderr.strip()[-300:]}")
        return str(published_name(path))

    files = dict(zip(commands, jobs.map(run, list(enumerate(commands)), "running commands"), strict=True))
    return {
        split: [replace(each, audio=files.get(each.audio, each.audio)) for each in corpus[split]] for split in corpus
    }
