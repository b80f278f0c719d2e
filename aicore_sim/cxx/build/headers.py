"""Our headers, and the vendor's file names that stand for them."""

import re
from collections.abc import Iterable
from pathlib import Path

INCLUDE = Path(__file__).parents[1] / "include"

_ALIASES = {
    "kernel_operator.h": r"kernel_(operator_\w+|tensor|tpipe|common|utils|type|log)\.h"
    r"|utils/debug/asc_(printf|assert)\.h"
    r"|basic_api/kernel_\w+\.h|kernel_tiling/kernel_tiling\.h|(lib|adv_api)/(?!matmul|hccl|conv)\S+",
    "register/op_def_registry.h": r"register/(op_def|op_impl_registry|register)\.h|graph/\S+"
    r"|exe_graph/\S+|platform/platform_info(s_def)?\.h|(error/ops_error|log/ops_log|op_log)\.h"
    r"|(tiling_base/)?error_log\.h|op_common/log/log\.h",
    "util/math_util.h": r"(op_common/)?(op_host/)?util/(math|platform|shape)_util\.h",
    "aicore_sim/host/repository_tiling.h": r"(tiling_base|op_host)/tiling_(base_)?util\.h"
    r"|(tiling_base|op_host)/\w*tiling_templates_registry\.h",
    "aicore_sim/host/shape_inference.h": r"(op_common/)?(op_host/)?"
    r"infershape_(elewise|broadcast)_util\.h",
    "aicore_sim/host/template_key.h": r"ascendc/host_api/tiling/template_argument\.h",
    "aicore_sim/runtime/matmul.h": r"(lib|adv_api)/(matmul/)?matmul(_intf|_client)?\.h",
    "acl/acl.h": r"acl/acl_(rt|base)\.h|cpu_debug_launch\.h",
    "tiling/platform/platform_ascendc.h": r"platform/platform_ascendc\.h",
    "tiling/tiling_api.h": r"tiling_api\.h",
}
"""The vendor splits its API over many files. Here each of them gives the whole of its part."""

LOG_HEADERS = frozenset({"log/ops_log.h", "error/ops_error.h"})
"""A repository's own copies of these lead on to the toolkit's logging library."""

_VENDOR = re.compile(
    r"(acl|aclnn\w*|adv_api|basic_api|c_api|catlass|exe_graph|graph|hccl|lib|opdev|platform|register"
    r"|simt_api|tensor_api|tiling|torch\w*|utils)/\S+|(kernel|aclnn|asc)_\w+\.h"
    r"|(op_common|atvoss|util)/\S+|(op_host/)?infershape_\w+_util\.h"
)
_LAUNCH_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h")


def stand_in(header: str) -> str | None:
    """The text of a header that the vendor's toolkit has or generates, and we have no file for."""
    if launched := _LAUNCH_HEADER.fullmatch(header):
        return f'#pragma once\n#include "acl/acl.h"\nAICORE_SIM_ACLRT_LAUNCH({launched[1]})\n'
    for ours, theirs in _ALIASES.items():
        if re.fullmatch(theirs, header) and ".." not in header:
            return f'#include "{ours}"\n'
    return None


def is_vendor_header(header: str) -> bool:
    return bool(_VENDOR.fullmatch(header))


def included_by(files: Iterable[Path]) -> set[str]:
    pattern = re.compile(rb'include\s*\(?\s*["<]([\w/.+-]+)[">]')
    return {name.decode() for path in files for name in pattern.findall(path.read_bytes())}
