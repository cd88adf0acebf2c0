"""The container of a project: a zip of one JSON document and of arrays named by their checksums."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeVar

import numpy as np

MAX_PROJECT_BYTES = 4 * 1024**3
CONTENTS = "project.json"
WHOLE_NUMBERS, NUMBERS = np.dtype("<i4"), np.dtype("<f8")

_MAX_CONTENTS_BYTES = 64 * 1024**2
_WORDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}
# What the libraries underneath raise on bytes that are not what they should be.
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    EOFError,
    MemoryError,
    OSError,
    RuntimeError,
    SyntaxError,
    zipfile.BadZipFile,
    zlib.error,
)
Value = TypeVar("Value")


class Unusable(ValueError):
    """Names a part of a project, and what is wrong with it."""


@contextmanager
def part(name: str) -> Iterator[None]:
    """Whatever goes wrong inside is blamed on this part, unless a part within it has the blame."""
    try:
        yield
    except Unusable:
        raise
    except _DAMAGE as error:
        cause = str(error)[:600].rstrip(".") or type(error).__name__
        raise Unusable(f"The project cannot be opened: {name} is unusable. {cause}.") from None


def field(record: object, key: str, kind: type[Value]) -> Value:
    if not isinstance(record, dict) or key not in record:
        raise ValueError(f"It has no {key!r}")
    if kind is not object and type(record[key]) is not kind:
        raise ValueError(f"Its {key!r} must be {_WORDS[kind]}")
    return record[key]


def texts(record: object, key: str) -> list[str]:
    items = field(record, key, list)
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"Its {key!r} must be a list of texts")
    return items


def checksum(document: object) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _array_name(array: np.ndarray) -> str:
    digest = hashlib.sha256(" ".join([array.dtype.str, *map(str, array.shape)]).encode())
    digest.update(array.reshape(-1).view(np.uint8).data)
    return f"arrays/{digest.hexdigest()[:32]}.npy"


class Budget:
    """The bytes that a project takes once it is open. Saving counts them too, so what saves also opens."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, size: int) -> None:
        self.check(size)
        self.spent += size

    def check(self, size: int) -> None:
        if self.spent + size > MAX_PROJECT_BYTES:
            raise ValueError(
                f"Unpacked, the project takes more than the limit of {MAX_PROJECT_BYTES / 1024**3:g} GB. "
                "Keep fewer fits in one project."
            )


class Writer(Budget):
    """Collects arrays, each once however many parts use it."""

    def __init__(self) -> None:
        super().__init__()
        self._arrays: dict[str, np.ndarray] = {}

    def array(self, values: Any, dtype: np.dtype = NUMBERS) -> str:
        array = np.ascontiguousarray(values, dtype=dtype)
        name = _array_name(array)
        self._arrays[name] = array
        return name

    def write(self, stream: IO[bytes], contents: dict[str, Any]) -> None:
        text = json.dumps(contents, indent=1, allow_nan=False).encode()
        _check_contents_size(len(text))
        self.spend(sum(array.nbytes + 128 for array in self._arrays.values()))
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(CONTENTS, text)
            for name, array in self._arrays.items():
                archive.compression = zipfile.ZIP_DEFLATED if _shrinks(array) else zipfile.ZIP_STORED
                with archive.open(name, "w", force_zip64=array.nbytes > 1024**3) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def _shrinks(array: np.ndarray) -> bool:
    """Deflating measured values takes many times as long as storing them, and saves next to nothing."""
    sample = array.reshape(-1)[:8192].tobytes()
    return len(zlib.compress(sample, 1)) < 0.8 * len(sample)


def _check_contents_size(size: int) -> None:
    if size > _MAX_CONTENTS_BYTES:
        raise ValueError(f"{CONTENTS} is larger than the limit of {_MAX_CONTENTS_BYTES // 1024**2} MB.")


class Reader(Budget):
    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__()
        self._arrays: dict[str, np.ndarray] = {}
        with part("the file itself"):
            self._archive = zipfile.ZipFile(stream)
            members = self._archive.infolist()
            # The standard library unpacks other methods without regard to the declared size.
            if any(item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for item in members):
                raise ValueError("It is not packed as a project is")
            if CONTENTS not in self._archive.namelist():
                raise ValueError(f"It is a zip without {CONTENTS}, so not a saved project")
            self.spend(sum(item.file_size for item in members if item.filename != CONTENTS))

    def contents(self) -> Any:
        _check_contents_size(self._archive.getinfo(CONTENTS).file_size)
        with self._archive.open(CONTENTS) as member:
            return json.loads(member.read(_MAX_CONTENTS_BYTES))

    def array(self, record: object, key: str, *shape: int | None, dtype: np.dtype = NUMBERS) -> np.ndarray:
        """The array that a record names. None in `shape` stands for any length."""
        name = field(record, key, str)
        if name not in self._arrays:
            if name not in self._archive.NameToInfo:
                raise ValueError(f"The array of its {key!r} is missing")
            with self._archive.open(name) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
            if array.dtype != dtype or not array.flags.c_contiguous or _array_name(array) != name:
                raise ValueError(f"The array of its {key!r} has been changed since it was saved")
            self._arrays[name] = array
        array = self._arrays[name]
        fits = len(shape) == array.ndim and all(
            a in (None, b) for a, b in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits:
            raise ValueError(f"The array of its {key!r} has the wrong type or shape, {array.shape}")
        return array
