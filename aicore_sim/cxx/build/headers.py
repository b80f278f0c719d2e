"""Our headers, and the stand-ins that lead to them from the vendor's file names."""

import re
from collections.abc import Iterable
from pathlib import Path

INCLUDE = Path(__file__).parents[1] / "include"

_ALIASES = {
    "tiling/tiling_api.h": r"tiling_api\.h"
    r"|(lib|adv_api|tiling)/\w+/\w+_tiling(data|_intf|_base)?\.h",
    "kernel_operator.h": r"kernel_(operator_\w+|tensor|tpipe|common|utils|type|log)\.h"
    r"|kernel_((basic|vec)_intf|event|macros|pop_stack_buffer|struct_\w+)\.h"
    r"|(impl/)?(basic_api/)?dav_c220/kernel_\w+\.h"
    r"|(pad|quantization|activation|math|reduce|normalization|std)/\w+\.h"
    r"|utils/debug/asc_(printf|assert|dump)\.h"
    r"|basic_api/kernel_\w+\.h|(lib|adv_api)/(?!matmul|hccl|conv)\S+",
    "register/op_def_registry.h": r"register/(op_def\w*|op_config_registry|register)\.h",
    "register/op_impl_registry.h": r"register/(device_op_impl_registry|op_impl_kernel_registry)\.h"
    r"|register/(register_types|op_compile_info_base)\.h",
    "exe_graph/runtime/context.h": r"exe_graph/\S+|runtime/(\w+_context|\w*shape|storage_format"
    r"|tensor|continuous_vector|runtime_attrs|expand_dims_type|tiling_data)\.h",
    "graph/operator.h": r"graph/\S+",
    "platform/platform_info.h": r"platform/platform_infos?_def\.h",
    "aclnn/opdev/platform.h": r"opdev/platform\.h",
    "aclnn/opdev/numbers.h": r"(aclnn/)?opdev/(bfloat16|fp16_t)\.h",
    "op_common/atvoss/tiling.h": r"(op_common/)?atvoss/(\w+/\w+_tiling|elewise/\w+_struct)\.h",
    "toolchain/slog.h": r"(toolchain/|base/)?(slog|[ad]log_pub|log_types)\.h|(mmpa/)?mmpa_api\.h",
    "base/err_msg.h": r"(\w+/)*(error_manager|err_msg|err_mgr)\.h",
    "aicore_sim/host/ops_log.h": r"(error/ops_error|err/ops_err|log/ops_log|op_log|error_util)\.h"
    r"|(tiling_base/)?error_log\.h",
    "aicore_sim/host/repository_tiling.h": r"(tiling_base|op_host|tiling)/"
    r"(tiling_util|tiling_base|\w*tiling_templates_registry)\.h",
    "aicore_sim/host/template_key.h": r"ascendc/host_api/tiling/template_argument\.h",
    "aicore_sim/runtime/matmul.h": r"(lib|adv_api)/(matmul/)?matmul(_intf|_client)?\.h",
    "aicore_sim/host/json.h": r"nlohmann/json\.hpp",
    "acl/acl.h": r"acl/acl_(rt|base)\.h|cpu_debug_launch\.h",
    "aclnn/acl_meta.h": r"(aclnn/|aclnnop/)?aclnn_(base|util)\.h|(aclnn/)?opdev/op_errno\.h",
    "tiling/platform/platform_ascendc.h": r"platform/platform_ascendc\.h",
}
"""For each of our headers, the vendor's names that stand for it. The vendor splits its API over
many files, and here any one of them brings in the whole of its part."""

_SEARCHED = "op_common", "op_common/op_host"
"""The repositories' builds search these folders of the toolkit too."""

_VENDOR = re.compile(
    r"(acl|aclnn\w*|adv_api|basic_api|c_api|catlass|exe_graph|graph|hccl|lib|opdev|platform|register"
    r"|nlohmann|ge|runtime|toolchain"
    r"|simt_api|tensor_api|tiling|torch\w*|utils)/\S+|(kernel|aclnn|asc)_\w+\.h"
    r"|(op_common|atvoss|util|log|err|error|runtime|toolchain|tikcfw|ascendc|highlevel_api)/\S+"
    r"|op_cache_tiling\.h|runtime_kb_api\.h"
    r"|(op_host/)?infershape_\w+_util\.h"
)
_PLAIN_NAME = re.compile(r"([\w+-]+/+)*[\w+-]+(\.\w+)+")
"""A stand-in is written to the build cache under its own name. So that name must not be absolute or
have `..` in it, and only its last part may have a dot, or a file could take a folder's place."""
_LAUNCH_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h")


def stand_in(header: str) -> str | None:
    """The text for a header that the vendor's toolkit has or generates, and that we have no file
    for. None for any other name."""
    if not _PLAIN_NAME.fullmatch(header):
        return None
    if launched := _LAUNCH_HEADER.fullmatch(header):
        return f'#pragma once\n#include "acl/acl.h"\nAICORE_SIM_ACLRT_LAUNCH({launched[1]})\n'
    for folder in _SEARCHED:
        if (INCLUDE / folder / header).is_file():
            return f'#include "{folder}/{header}"\n'
    for ours, theirs in _ALIASES.items():
        if re.fullmatch(theirs, header):
            text = f'#include "{ours}"\n'
            if header.endswith(".hpp"):  # another project's, which may be installed
                theirs = f"#if __has_include_next(<{header}>)\n#include_next <{header}>\n"
                return f"{theirs}#else\n{text}#endif\n"
            return text
    return None


def is_vendor_header(header: str) -> bool:
    return bool(_VENDOR.fullmatch(header))


def included_by(files: Iterable[Path]) -> set[str]:
    """Every header that the files name, even in comments and dead branches."""
    pattern = re.compile(rb'include\s*\(?\s*["<]([\w/.+-]+)[">]')
    return {name.decode() for path in files for name in pattern.findall(path.read_bytes())}
