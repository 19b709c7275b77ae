"""Files whose header may understate their length. libsndfile would believe it, and drop the rest."""

import re
import struct
from typing import BinaryIO

_CHUNK = re.compile(rb"[A-Za-z_][ -~]{3}")


def misleading_format(path: str) -> str | None:
    """FFmpeg's name for the format, if the file is one of those."""
    with open(path, "rb") as file:
        start = file.read(12)
        if start.startswith(b"RIFF"):
            return "wav" if _has_more_than_its_data(file) else None
        if start.startswith((b"ID3", b"\xff\xfb", b"\xff\xfa", b"\xff\xf3", b"\xff\xf2", b"\xff\xe3")):
            tag = 10 + sum(byte << 7 * place for place, byte in enumerate(start[9:5:-1]))
            file.seek(tag if start.startswith(b"ID3") else 0)
            first = file.read(64)  # without a count of the frames here, the length is a guess from the first
            return "mp3" if first.startswith(b"\xff") and not re.search(b"Xing|Info", first) else None
    return None


def _has_more_than_its_data(file: BinaryIO) -> bool:
    """As when a recorder is stopped before it can write the size. What rightly follows is a chunk, or a tag."""
    while len(heading := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", heading)
        file.seek(size + size % 2, 1)
        if name == b"data":
            return len(rest := file.read(256)) == 256 and not (_CHUNK.match(rest) or rest.startswith(b"ID3"))
    return False
