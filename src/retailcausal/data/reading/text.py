"""Turn a plain, zipped or gzipped text file into UTF-8 that DuckDB can read."""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import chardet
from tqdm import tqdm

from retailcausal.checks import InputError, listed

MOST_UNPACKED_BYTES = 8 * 10**9
# A UTF-8 file above this size is a program's export, and needs no tidying.
LARGE_BYTES = 100 * 10**6
BLOCK = 2**20
# A few accents fit dozens of code pages, so only the usual ones are offered.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"


def require_unpacked_size(size: int, most: int, path: Path) -> None:
    """Refuse an archive that would fill the disk."""
    if size > most:
        raise InputError(
            f"{path.name} unpacks to more than the limit of {most / 1e9:g} GB. "
            "Save the table as Parquet or plain CSV, which have no such limit."
        )


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Libraries fail on a damaged file in many ways. Make each one a line that says so."""
    try:
        yield
    except Exception as error:
        # An error with a number is the system's, as when the disk is full.
        if isinstance(error, InputError | MemoryError) or getattr(error, "errno", None):
            raise
        cause = str(error).partition("\n")[0][:100]
        raise InputError(
            f"{path.name} is damaged or incomplete ({cause}). Fetch or save it again."
        ) from error


def utf8_copy(path: Path, folder: Path) -> tuple[Path, str]:
    """The text in UTF-8 with one kind of line end, and the encoding that it had."""
    small = path.stat().st_size <= LARGE_BYTES
    with reporting_damage(path):
        if not small and not _packed(path):
            sample = next((block for block in _blocks(path) if not block.isascii()), b"")
            if _encoding(sample).startswith("utf-8"):
                return path, "utf-8"
        try:
            return _copy(path, folder / "table.csv", tidy=small)
        except UnicodeError as error:
            raise InputError(
                f"{path.name} is not text in one known encoding. Save it as UTF-8."
            ) from error


def read_text(path: Path) -> str:
    """A small text file, in whichever encoding it was saved."""
    with TemporaryDirectory(prefix="retailcausal-") as folder:
        return utf8_copy(path, Path(folder))[0].read_text(encoding="utf-8-sig")


def _encoding(sample: bytes) -> str:
    found = chardet.detect(sample, max_bytes=2 * BLOCK, include_encodings=ENCODINGS)
    return (found["encoding"] or "utf-8").lower()


def _copy(path: Path, copy: Path, tidy: bool) -> tuple[Path, str]:
    """ASCII is the same in each encoding, so the first block with anything else decides."""
    encoding, decoder = "utf-8", None
    lines = io.IncrementalNewlineDecoder(None, translate=True).decode
    with copy.open("wb") as target:
        for block in _blocks(path):
            if decoder is None and not block.isascii():
                encoding = _encoding(block)
                decoder = codecs.getincrementaldecoder(encoding)()
            if decoder:
                block = decoder.decode(block).encode()
            if tidy:
                # DuckDB would take a line of spaces for a row with one cell.
                block = re.sub(r"\n[ \t]+(?=\n|\Z)", "\n", lines(block.decode())).encode()
            target.write(block)
    if decoder:
        decoder.decode(b"", final=True)
    return copy, encoding


def _blocks(path: Path) -> Iterator[bytes]:
    """The unpacked bytes, in whole lines."""
    packed = _packed(path)
    bar = tqdm(desc="Reading", unit="B", unit_scale=True, delay=2, leave=False)
    with _opened(path) as stream, bar:
        while block := stream.read(BLOCK) + stream.readline(BLOCK):
            if packed:
                require_unpacked_size(stream.tell(), MOST_UNPACKED_BYTES, path)
            bar.update(len(block))
            yield block


def _packed(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4).startswith((ZIP, GZIP))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        start = stream.peek(4)
        if start.startswith(ZIP):
            with zipfile.ZipFile(stream) as archive, _only_table(archive, path) as member:
                yield member
        else:
            yield gzip.GzipFile(fileobj=stream) if start.startswith(GZIP) else stream


def _only_table(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    # macOS adds a hidden twin of each file.
    files = [member.filename for member in archive.infolist() if not member.is_dir()]
    names = [name for name in files if not Path(name).name.startswith(".")]
    tables = [name for name in names if name.lower().endswith((".csv", ".tsv"))] or names
    if len(tables) != 1:
        raise InputError(
            f"A zip file must hold one CSV file, but {path.name} holds "
            f"{listed(tables) or 'nothing'}. Unpack it and name the file to read."
        )
    require_unpacked_size(archive.getinfo(tables[0]).file_size, MOST_UNPACKED_BYTES, path)
    try:
        return archive.open(tables[0])
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(
            f"{path.name} is locked, or packed in an unusual way. Unpack it first."
        ) from error
