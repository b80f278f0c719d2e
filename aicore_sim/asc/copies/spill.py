"""TPipe with its copies to the SPM buffer, a part of GM that holds what does not fit UB."""

from aicore_sim.asc.arguments import require
from aicore_sim.asc.copies.data_copy import DataCopyParams, data_copy
from aicore_sim.asc.declarations import public
from aicore_sim.asc.memory.pipe import PipeMemory
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.allocation import Allocation


@public
class TPipe(PipeMemory):
    """Owns UB and the event IDs. A core has one at a time; it ends with the kernel.

    A copy to or from its SPM buffer is ordered against the other pipes' work, before and after.
    """

    _spm: GlobalTensor | None = None

    def init_spm_buffer(self, workspace: GlobalTensor, buffer_size: int) -> None:
        """Spill to `buffer_size` bytes of GM."""
        core = enter("InitSpmBuffer")
        require(core, isinstance(workspace, GlobalTensor), "can spill only to GM on this chip")
        whole, start = workspace.allocation, workspace.address
        nbytes = max(min(buffer_size, whole.end - start), 0)
        self._spm = workspace.view(start, nbytes, workspace.dtype)
        self._spm.allocation = Allocation(whole.memory, "the SPM buffer", start, nbytes)

    def write_spm_buffer(
        self, tensor: LocalTensor, size: int | DataCopyParams, offset: int = 0
    ) -> None:
        """Copy `size` elements, or rows of blocks, to `offset` bytes into the SPM buffer."""
        core = enter("WriteSpmBuffer")
        _copy(core, "MTE3", "MTE2", self._at(core, tensor, offset), tensor, size)

    def read_spm_buffer(
        self, tensor: LocalTensor, size: int | DataCopyParams, offset: int = 0
    ) -> None:
        """Copy them back."""
        core = enter("ReadSpmBuffer")
        _copy(core, "MTE2", "MTE3", tensor, self._at(core, tensor, offset), size)

    def _at(self, core: Core, tensor: LocalTensor, offset: int) -> GlobalTensor:
        require(core, self._spm is not None, "has no SPM buffer", "call InitSpmBuffer first")
        assert self._spm is not None
        return self._spm.view(self._spm.address + offset, 0, tensor.dtype)


def _copy(
    core: Core, pipe: str, other: str, dst: Tensor, src: Tensor, size: int | DataCopyParams
) -> None:
    for earlier in "V", other:
        core.handshake(f"{earlier}_{pipe}")
    data_copy(dst, src, size)
    for later in "V", other:
        core.handshake(f"{pipe}_{later}")
