"""Passes tensors from PyTorch and CuPy to the Rust library and back, with no copy. It needs a GPU.

cargo build --features dlpack --example dlpack
python3 examples/dlpack/host.py target/debug/examples/libdlpack.so [cupy] [torch]
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from extension import Extension

SHAPE = (2048, 4096)
BYTES = 4 * SHAPE[0] * SHAPE[1]
# The interpreter's shutdown calls these tensors' deleters.
KEPT_UNTIL_EXIT: list[object] = []


@dataclass
class Host:
    """What differs between the two libraries."""

    module: Any
    ones: Callable[[Any], Any]
    new_stream: Callable[[], Any]
    current_stream: Callable[[], int]
    bytes_in_use: Callable[[], int]


def load(name: str) -> Host:
    lib: Any = importlib.import_module(name)
    if name == "torch":
        return Host(
            lib,
            lambda dtype: lib.ones(SHAPE, dtype=dtype, device="cuda"),
            lambda: lib.cuda.stream(lib.cuda.Stream()),
            lambda: lib.cuda.current_stream().cuda_stream,
            lib.cuda.memory_allocated,
        )
    return Host(
        lib,
        lambda dtype: lib.ones(SHAPE, dtype=dtype),
        lambda: lib.cuda.Stream(non_blocking=True),
        lambda: lib.cuda.get_current_stream().ptr,
        lib.get_default_memory_pool().used_bytes,
    )


def require(condition: object, what: str) -> None:
    if not condition:
        raise SystemExit(f"failed: {what}")


def require_refusal(part: str, call: Callable[..., object], *arguments: object) -> None:
    try:
        call(*arguments)
    except BufferError as error:
        require(part in str(error), f"{error} mentions {part}")
        print(f"  refused: {error}")
    else:
        raise SystemExit(f"failed: nothing was refused with {part}")


def require_nothing_left(extension: Extension, host: Host, before: int) -> None:
    left = (extension.bytes_in_use(), host.bytes_in_use() - before)
    require(left == (0, 0), f"every deleter has run, but the library and the host still use {left} bytes")


def both_ways(extension: Extension, host: Host) -> None:
    """The host never synchronizes, so the results are right only if the streams are ordered."""
    lib, before = host.module, host.bytes_in_use()
    ours = host.ones(lib.float32)
    for _ in range(199):
        ours += 1
    extension.scale(ours, 3, host.current_stream())
    theirs = lib.from_dlpack(extension.add(ours, ours + 1))
    require(tuple(theirs.shape) == SHAPE and extension.bytes_in_use() == BYTES, "the export keeps its memory")
    for _ in range(99):
        theirs += 1
    ours += theirs
    # The deleter runs while those kernels are pending, and the next sum would take the memory.
    del theirs
    extension.add(host.ones(lib.float32), host.ones(lib.float32))
    require((ours == 600 + 1300).all(), "the result is right")
    del ours
    require_nothing_left(extension, host, before)


def bad_tensors(extension: Extension, host: Host) -> None:
    lib, stream, before = host.module, host.current_stream(), host.bytes_in_use()
    require_refusal("holds float64", extension.scale, host.ones(lib.float64), 2, stream)
    require_refusal("not contiguous", extension.scale, host.ones(lib.float32).T, 2, stream)
    constant = extension.add(host.ones(lib.float32), host.ones(lib.float32), read_only=True)
    require_refusal("read-only", extension.scale, constant, 2, stream)
    require_refusal("legacy", constant.__dlpack__)
    constant.__dlpack__(max_version=(1, 0))
    require((lib.from_dlpack(constant) == 2).all(), "a read-only tensor can be read")
    del constant
    require_nothing_left(extension, host, before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", help="the path of libdlpack.so")
    parser.add_argument("hosts", nargs="*", help="cupy or torch; by default, those that are installed")
    arguments = parser.parse_args()
    installed = [name for name in ("cupy", "torch") if importlib.util.find_spec(name)]
    names = arguments.hosts or installed
    if not names or not set(names) <= set(installed):
        parser.error(f"it needs cupy or torch, and those that are installed are {installed}")
    extension, hosts = Extension(arguments.library), [load(name) for name in names]
    for host in hosts:
        print(f"{host.module.__name__} {host.module.__version__}")
        both_ways(extension, host)
        with host.new_stream():
            both_ways(extension, host)
        print("  tensors pass both ways, on the default stream and on another")
        bad_tensors(extension, host)
    for host in hosts:
        ones = host.ones(host.module.float32)
        KEPT_UNTIL_EXIT.append(host.module.from_dlpack(extension.add(ones, ones)))


if __name__ == "__main__":
    main()
