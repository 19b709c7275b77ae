"""Fetching a corpus's archive into the user's cache, and unpacking it there."""

import http.client
import logging
import shutil
import tarfile
import urllib.error
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from ulimi.errors import UlimiError
from ulimi.root import cache_folder
from ulimi.stages.digest import digest_of
from ulimi.stages.jobs import Jobs
from ulimi.store import locked

_BLOCK, _ATTEMPTS, _TIMEOUT = 1 << 20, 4, 60
_MOST_GROWTH, _SPARE = 100, 1 << 26  # unpacked bytes for each packed one, and beyond that

log = logging.getLogger(__name__)


def place_of(source: str | Path) -> Path:
    """Where a URL or a local archive is unpacked."""
    stamp = [source.stat().st_size, source.stat().st_mtime_ns] if isinstance(source, Path) else []
    name = Path(source).name.partition(".")[0][:40]
    return cache_folder() / "corpora" / f"{name}-{digest_of([str(source), stamp])[:8]}"


def obtain(source: str | Path, jobs: Jobs) -> Path:
    """The unpacked folder, which appears only when whole. An interrupted download goes on where it stopped."""
    folder = place_of(source)
    with locked(folder.with_suffix(".lock")):
        if not folder.exists():
            log.info("%s goes to %s", source, folder)
            archive = source if isinstance(source, Path) else _download(source, folder.with_suffix(".part"), jobs)
            try:
                _unpack(archive, source, folder)
            except UlimiError:
                folder.with_suffix(".part").unlink(missing_ok=True)
                raise
            for suffix in (".part", ".version"):
                folder.with_suffix(suffix).unlink(missing_ok=True)
    inside = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder


def _download(url: str, part: Path, jobs: Jobs) -> Path:
    if not url.startswith(("https://", "http://")):
        raise UlimiError(f"{url}: only http and https addresses are fetched")
    for left in reversed(range(_ATTEMPTS)):
        try:
            _fetch_rest(url, part, jobs)
            break
        except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
            if not left:
                raise UlimiError(
                    f"cannot download {url}: {getattr(error, 'reason', error)}\nThe same command goes on from what has "
                    "arrived. Or fetch it elsewhere, and give the archive or its folder as --corpus"
                ) from error
    return part


def _fetch_rest(url: str, part: Path, jobs: Jobs) -> None:
    """If-Range makes the server start again if the file has changed."""
    version, headers = part.with_suffix(".version"), {}
    if part.exists() and version.exists() and (done := part.stat().st_size):  # one byte again, so that some are left
        headers = {"Range": f"bytes={done - 1}-", **({"If-Range": tag} if (tag := version.read_text()) else {})}
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=_TIMEOUT) as response:
        is_rest, size = response.status == http.client.PARTIAL_CONTENT, int(response.headers["Content-Length"] or 0)
        with part.open("ab") as file:
            file.truncate(start := done - 1 if is_rest and headers else 0)
            version.write_text(response.headers["Last-Modified"] or response.headers["ETag"] or "")
            blocks = iter(lambda: response.read(_BLOCK), b"")
            file.writelines(jobs.progress(blocks, -(-size // _BLOCK), "MB downloaded") if size else blocks)
    if part.stat().st_size < start + size:
        raise ConnectionError("the connection closed early")


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """The plain files, each with its name and size. Links in corpora point into their authors' own machines."""
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive, "r|*") as tar:
            yield from (
                (each.name, each.size, file) for each in tar if each.isfile() and (file := tar.extractfile(each))
            )
    else:
        with zipfile.ZipFile(archive) as packed:
            yield from (
                (each.filename, each.file_size, packed.open(each)) for each in packed.infolist() if not each.is_dir()
            )


def _unpack(archive: Path, source: str | Path, folder: Path) -> None:
    """Nothing may land outside the folder, or swell beyond reason."""
    partial, room = folder.with_suffix(".partial"), _MOST_GROWTH * archive.stat().st_size + _SPARE
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        for name, size, content in _members(archive):
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise UlimiError(f"{source} is not safe to unpack: {name} would lie outside its folder")
            if (room := room - size - 512) < 0:
                raise UlimiError(f"{source} unpacks to over {_MOST_GROWTH} times its size, which no speech does")
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            with content, (partial / name).open("wb") as file:
                shutil.copyfileobj(content, file)
        partial.rename(folder)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UlimiError(f"{source} is damaged, or is not an archive: {error}") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
