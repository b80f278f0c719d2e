"""What a kernel has set on a Matmul so far, and the product that those settings describe."""

from dataclasses import replace
from operator import index

from aicore_sim.asc.arguments import require
from aicore_sim.asc.matmul.config import Callbacks, CubeFormat, Design, MatmulType
from aicore_sim.asc.matmul.constraints import Matrix
from aicore_sim.asc.matmul.product import Operand, Product
from aicore_sim.asc.matmul.review import check_tiling
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core, current

Source = Tensor | float
_AT_LEAST_ONE = "step_m", "step_n", "step_k_a", "step_k_b", "depth_a1", "depth_b1"


class ProductSettings:
    def __init__(self, design: Design) -> None:
        self.operands: dict[str, tuple[Source, bool]] = {}
        """For "a" and "b": the matrix, and whether it is transposed."""
        self.bias: Tensor | None = None
        self.org: tuple[int, ...] = ()
        """The whole matrices' M, N, Ka and Kb, and C's width if that is not N."""
        self.user_info = self.user_data = 0
        self._design = design
        self._tiling: TCubeTiling | None = None
        self._unchecked: TCubeTiling | None = None
        """The tiling as it was given, until the first product has checked it."""
        self._single = 0, 0, 0
        self._products = 0

    def take_tiling(self, tiling: TCubeTiling) -> None:
        """Its shapes replace any that were set."""
        t = replace(tiling, **{name: max(getattr(tiling, name), 1) for name in _AT_LEAST_ONE})
        self._tiling, self._unchecked = t, tiling
        self._single = t.single_core_m, t.single_core_n, t.single_core_k
        self.org = t.m, t.n, t.k_a, t.k_b, 0

    def set_share(self, *sizes: int) -> None:
        """This core's M, N and K. A size of -1 stays as it is."""
        if self._tiling is not None:
            pairs = zip(sizes, self._single, strict=True)
            m, n, k = (old if new == -1 else index(new) for new, old in pairs)
            self._single = m, n, k

    def product(self, callbacks: Callbacks, is_remote: bool) -> Product:
        """`is_remote` says that a vector core asks for it."""
        core, design, t = current(), self._design, self._tiling
        require(core, t is not None, "has no tiling", "pass one to REGIST_MATMUL_OBJ or to Init")
        assert t is not None
        for name in "ab":
            fix = f"call SetTensor{name.upper()} first"
            require(core, name in self.operands, f"has no matrix {name.upper()}", fix)
        self._check_tiling_once(core)
        (m, n, k), (org_m, org_n, org_ka, org_kb, _) = self._single, self.org
        self._products += 1
        a = self._operand("a", design.a, (m, k), (org_m, org_ka), is_remote)
        b = self._operand("b", design.b, (k, n), (org_kb, org_n), is_remote)
        if self.bias is not None and not t.is_bias:
            core.report(
                "invalid-argument",
                f"{core.call} leaves the bias out, because the tiling's isBias is 0",
                fix="call EnableBias(true) on the tiler",
                severity="warning",
            )
        bias, data = self.bias if t.is_bias else None, (self.user_info, self.user_data)
        return Product(design, t, m, n, k, a, b, bias, callbacks, data)

    def _check_tiling_once(self, core: Core) -> None:
        tiling, self._unchecked = self._unchecked, None
        if tiling is not None:
            a, b = (
                Matrix(self._design.a.dtype.bits, transposed, not isinstance(source, GlobalTensor))
                for source, transposed in (self.operands["a"], self.operands["b"])
            )
            check_tiling(core, tiling, self._design, a, b)

    def _operand(
        self,
        name: str,
        kind: MatmulType,
        single: tuple[int, int],
        org: tuple[int, int],
        is_remote: bool,
    ) -> Operand:
        """Only the MDL schedule takes the size of a matrix in L1 from the whole matrix's."""
        source, is_transposed = self.operands[name]
        in_l1 = isinstance(source, LocalTensor)
        shape = single if in_l1 and not self._design.is_mdl else org
        rows, columns = reversed(shape) if is_transposed else shape
        identity: object = object()
        if kind.ib_share and isinstance(source, GlobalTensor) and is_remote:
            identity = source.allocation, source.address, single, is_transposed, self._products
        k_is_rows = is_transposed == (name == "a") and isinstance(source, Tensor)
        return Operand(source, kind.format == CubeFormat.NZ, k_is_rows, rows, columns, identity)
