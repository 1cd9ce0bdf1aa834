"""Hashes that name a user's agent."""

import hashlib
import logging
import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from euchre_agents.external.libraries import is_library, package_of

_PLAIN = (type(None), int, float, complex, str, bytes, range, np.generic, re.Pattern)


def hash_of_object(root: object, *settings: object) -> str:
    """A hash of the code and data that an object reaches in memory, such as a closure's weights.

    Its file would not do: that may have been edited since it was imported, or not exist.
    """
    digest, home = hashlib.sha256(), package_of(getattr(root, "__module__", None) or "")
    seen: dict[int, tuple[int, object]] = {}  # holding each object keeps its id from being reused
    waiting = deque([root, *settings])
    while waiting:
        thing = waiting.popleft()
        if isinstance(thing, _PLAIN):
            digest.update(f"{thing!r},".encode())
        elif isinstance(thing, memoryview):
            digest.update(thing.tobytes())
        elif id(thing) in seen:
            digest.update(f"@{seen[id(thing)][0]},".encode())
        else:
            seen[id(thing)] = len(seen), thing
            parts = list(_parts(thing, home))
            digest.update(f"{type(thing).__name__}({len(parts)}),".encode())
            waiting.extend(parts)
    return digest.hexdigest()


def hash_of_program(words: Sequence[str], program: Path, folder: Path) -> str:
    """A hash of a command, its program, the files that it names, and their neighbours."""
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, words)))
    modules = (f"{word.replace('.', '/')}.py" for word in words[1:])  # as in `python -m bot`
    for path in (program, *(folder / word for word in (*words[1:], *modules))):
        with suppress(OSError):  # most words are not files
            for file_hash in _with_neighbours(path) if path.is_file() else ():
                digest.update(file_hash)
    return digest.hexdigest()


def _with_neighbours(script: Path) -> Iterator[bytes]:
    """In any language, an import mentions the name of a file of the same kind, or its folder."""
    files, folders = [script], [script.parent]
    for file in files:
        status = file.stat()
        file_hash, mentioned = _read(file, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        yield file_hash
        for folder in folders if mentioned and script.suffix else ():
            for entry in sorted(folder.iterdir()):
                named = os.fsencode(entry.stem) in mentioned
                if entry.suffix == script.suffix and entry.is_file():
                    if (named or folder != script.parent) and entry not in files:
                        files.append(entry)
                elif named and entry.is_dir() and not entry.is_symlink() and entry not in folders:
                    folders.append(entry)


@lru_cache
def _read(file: Path, *_version: int) -> tuple[bytes, set[bytes]]:
    """A file's hash and, if it is text, its words. Cached, as an interpreter is large."""
    content = file.read_bytes()
    words = [] if b"\0" in content else re.findall(rb"[\w-]+", content)
    return hashlib.sha256(content).digest(), set(words)


def _parts(thing: Any, home: str) -> Iterable[object]:
    kind, torch = type(thing), sys.modules.get("torch")
    if torch and issubclass(kind, torch.Tensor):
        return _tensor_parts(thing, torch)
    if issubclass(kind, np.ndarray):
        return thing.shape, thing.tolist() if thing.dtype.hasobject else memoryview(thing.tobytes())
    if issubclass(kind, dict):
        return [*dict.keys(thing), *dict.values(thing)]
    if issubclass(kind, list | tuple | deque | bytearray):
        return [*thing]
    if issubclass(kind, set | frozenset):
        return sorted(thing, key=repr)
    if kind is CodeType:
        return thing.co_code, thing.co_consts, thing.co_names, thing.co_exceptiontable
    if kind is FunctionType:
        return _function_parts(thing, home)
    if kind is MethodType:
        return thing.__func__, thing.__self__
    if issubclass(kind, partial):
        return thing.func, thing.args, thing.keywords
    if issubclass(kind, property | staticmethod | classmethod):
        return [thing.fget if issubclass(kind, property) else thing.__func__]
    if issubclass(kind, ModuleType):
        return [_defined_in(vars(thing)) if _is_users(thing.__name__, home) else thing.__name__]
    if issubclass(kind, type):
        users = _is_users(thing.__module__, home)
        return (thing.__bases__, _defined_in(vars(thing))) if users else [thing.__qualname__]
    if issubclass(kind, logging.Logger | PurePath):  # their insides differ from run to run
        return [str(thing)]
    if torch and issubclass(kind, torch.nn.Module):
        return kind, _module_attributes(thing, _is_users(kind.__module__, home))
    return kind, _attributes(thing)


def _module_attributes(module: object, users: bool) -> dict[str, object]:
    """Without what merely running a torch module changes: its mode, and a library's scratch."""
    return {
        name: value
        for name, value in vars(module).items()
        if name != "training" and (users or isinstance(value, (*_PLAIN, tuple, dict)))
    }


def _tensor_parts(tensor: Any, torch: ModuleType) -> Iterable[object]:
    if tensor.is_meta or torch.nn.parameter.is_lazy(tensor):
        return ()
    values = (tensor.dequantize() if tensor.is_quantized else tensor).detach().cpu().to_dense()
    return [*tensor.shape, memoryview(values.flatten().contiguous().view(torch.uint8).numpy())]


def _function_parts(function: FunctionType, home: str) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            yield cell.cell_contents
    if not _is_users(function.__module__, home):
        yield function.__qualname__
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    names = _names_in(function.__code__)
    yield {name: function.__globals__[name] for name in names if name in function.__globals__}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _attributes(thing: object) -> dict[str, object]:
    """Read without running any of the object's own code."""
    found: dict[str, object] = {}
    with suppress(AttributeError):
        found |= object.__getattribute__(thing, "__dict__")
    for base in type(thing).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):
                    found[name] = slot.__get__(thing)
    # A wrapper such as Numba's or `functools.cache` holds state that says nothing of the code.
    return {"__wrapped__": found["__wrapped__"]} if "__wrapped__" in found else found


def _defined_in(scope: Mapping[str, object]) -> dict[str, object]:
    """Without Python's own entries, which say where the file lies."""
    return {
        name: value
        for name, value in scope.items()
        if not name.startswith("__") or isinstance(value, FunctionType)
    }


def _is_users(module_name: str | None, home: str) -> bool:
    package = package_of(module_name or "__main__")
    return package == home or not is_library(package)
