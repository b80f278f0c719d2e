"""Messages between a child and its parent. To save copies, arrays follow their pickle whole."""

import pickle
import socket
from typing import Any

import numpy as np
from numpy.typing import NDArray


def send(channel: socket.socket, message: Any) -> None:
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(message, protocol=5, buffer_callback=arrays.append)
    parts = [memoryview(pickled), *(array.raw() for array in arrays)]
    sizes = np.array([len(parts), *map(len, parts)], np.int64)
    with channel.makefile("wb") as stream:
        stream.writelines([sizes.data, *parts])


def receive(channel: socket.socket) -> Any:
    """The next message. EOFError says that the child has gone, perhaps in the middle of one."""
    (count,) = _read(channel, 8).view(np.int64)
    pickled, *arrays = (_read(channel, size) for size in _read(channel, 8 * count).view(np.int64))
    return pickle.loads(pickled.data, buffers=arrays)


def _read(channel: socket.socket, nbytes: int) -> NDArray[np.uint8]:
    data = np.empty(nbytes, np.uint8)
    rest = data.data
    while rest:
        if not (received := channel.recv_into(rest)):
            raise EOFError
        rest = rest[received:]
    return data
