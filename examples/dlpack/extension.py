"""The Python side of the library in lib.rs. It only moves managed tensors into and out of capsules."""

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_float, c_int, c_size_t, c_ssize_t, c_void_p, py_object
from typing import Any, Protocol

CUDA_DEVICE_0 = (2, 0)
# A capsule keeps a pointer to its name, so these must live as long as it does.
VERSIONED, LEGACY, USED = b"dltensor_versioned", b"dltensor", b"used_dltensor_versioned"
DELETER_OFFSETS = {VERSIONED: 16, LEGACY: 56}

Callback = ctypes.CFUNCTYPE(None, c_void_p)
new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, Callback)(("PyCapsule_New", ctypes.pythonapi))
name_of = ctypes.PYFUNCTYPE(c_char_p, c_void_p)(("PyCapsule_GetName", ctypes.pythonapi))
rename = ctypes.PYFUNCTYPE(c_int, c_void_p, c_char_p)(("PyCapsule_SetName", ctypes.pythonapi))
pointer_in = ctypes.PYFUNCTYPE(c_void_p, c_void_p, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class Producer(Protocol):
    """A PyTorch tensor, a CuPy array, or anything else that speaks DLPack 1.0."""

    def __dlpack__(self, *, stream: int | None, max_version: tuple[int, int]) -> object: ...


def take(producer: Producer, stream: int) -> int:
    """Has the producer make its tensor ready for a stream, and takes over the duty to call its deleter."""
    capsule = producer.__dlpack__(stream=stream, max_version=(1, 0))
    managed: int = pointer_in(id(capsule), VERSIONED)
    rename(id(capsule), USED)
    return managed


def delete_unless_taken(capsule: int) -> None:
    """A consumer renames the capsule when it takes the tensor."""
    if (name := name_of(capsule)) in DELETER_OFFSETS:
        managed = pointer_in(capsule, name)
        Callback.from_address(managed + DELETER_OFFSETS[name])(managed)


CAPSULE_DESTRUCTOR = Callback(delete_unless_taken)


def check(error: bytes | None) -> None:
    if error is not None:
        raise BufferError(error.decode())


class Tensor:
    """A tensor that the Rust library owns. Pass it to `torch.from_dlpack` or `cupy.from_dlpack`."""

    def __init__(self, library: ctypes.CDLL, handle: c_void_p) -> None:
        self._library, self._handle = library, handle

    def __del__(self) -> None:
        self._library.extension_free(self._handle)

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA_DEVICE_0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or dl_device not in (None, CUDA_DEVICE_0):
            raise BufferError("the tensor cannot be copied or moved as it is exported")
        versioned, managed = max_version is not None and max_version[0] >= 1, c_void_p()
        number = 1 if stream is None else stream
        check(self._library.extension_export(self._handle, number, versioned, byref(managed)))
        return new_capsule(managed, VERSIONED if versioned else LEGACY, CAPSULE_DESTRUCTOR)


class Extension:
    """The library of extension.h."""

    def __init__(self, path: str) -> None:
        library = self._library = ctypes.CDLL(path)
        signatures: dict[str, tuple[Any, list[Any]]] = {
            "stream": (c_char_p, [POINTER(c_ssize_t)]),
            "add": (c_char_p, [c_void_p, c_void_p, c_bool, POINTER(c_void_p)]),
            "scale": (c_char_p, [c_void_p, c_float, c_ssize_t]),
            "export": (c_char_p, [c_void_p, c_ssize_t, c_bool, POINTER(c_void_p)]),
            "free": (None, [c_void_p]),
            "bytes_in_use": (c_size_t, []),
        }
        for name, (result, arguments) in signatures.items():
            function = getattr(library, f"extension_{name}")
            function.restype, function.argtypes = result, arguments
        stream = c_ssize_t()
        check(library.extension_stream(byref(stream)))
        self._stream = stream.value

    def add(self, a: Producer, b: Producer, *, read_only: bool = False) -> Tensor:
        """Adds two tensors on the library's own stream."""
        first, handle = take(a, self._stream), c_void_p()
        try:
            second = take(b, self._stream)
        except BaseException:
            Callback.from_address(first + DELETER_OFFSETS[VERSIONED])(first)
            raise
        check(self._library.extension_add(first, second, read_only, byref(handle)))
        return Tensor(self._library, handle)

    def scale(self, tensor: Producer, factor: float, stream: int) -> None:
        """Multiplies in place and does not wait. `stream` is the address of the one that allocated `tensor`."""
        number = stream or 1
        check(self._library.extension_scale(take(tensor, number), factor, number))

    def bytes_in_use(self) -> int:
        """The device memory that the library's tensors and their consumers hold."""
        return int(self._library.extension_bytes_in_use())
