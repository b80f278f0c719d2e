"""An operator in a repository: its shared code, its siblings, and files that are not for A2."""

import shutil

import numpy as np
import pytest

import aicore_sim
from aicore_sim.base import bundled
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.targets.operators.build.template_keys import TemplateKeys, holds
from aicore_sim.targets.operators.project.cmake import listed_options, read_recipe
from aicore_sim.targets.operators.project.sources import Project

BROKEN = "#error not for this build\n"

DEFINITION = """
#include "register/op_def_registry.h"
namespace ops {
struct RampUp : OpDef {
    explicit RampUp(const char *name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT});
        Attr("mode").Int();
        OpAICoreConfig config;
        config.ExtendCfgInfo("opFile.value", "steps").ExtendCfgInfo("opInterface.value", "climb");
        AICore().AddConfig("ascend910b", config);
    }
};
OP_ADD(RampUp);
}
"""

TILING = """
#include "register/op_def_registry.h"
#include "util/math_util.h"
#include "../../ramp_up/op_kernel/keys.h"
using namespace ramp;
int TileFor950();
static ge::graphStatus Tile(gert::TilingContext *context)
{
    int64_t mode = *context->GetAttrs()->GetInt(0);
    if (mode == 950) return TileFor950();
    context->GetTilingData<ramp::Data>()->line = {Slope(), 100};
    context->SetTilingKey(GET_TPL_TILING_KEY(C_DT_FLOAT, uint64_t(mode), true));
    return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(RampUp).Tiling(Tile);
"""

KEYS = """
#include "ascendc/host_api/tiling/template_argument.h"
#define STEEP 20
namespace ramp {
struct Line { int32_t slope; int64_t start = 0; };
struct Data { Line line; };
ASCENDC_TPL_ARGS_DECL(RampUp,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, ASCENDC_TPL_INPUT(0)),
    ASCENDC_TPL_UINT_DECL(MODE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 3, 5, STEEP),
    ASCENDC_TPL_BOOL_DECL(SHIFTED, 0, 1),
);
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(
    ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
    ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT),
    ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 4, STEEP),
    ASCENDC_TPL_BOOL_SEL(SHIFTED, 0, 1)),
);
}
"""

KERNEL = """
#include "kernel_operator.h"
#include "op_kernel/platform_util.h"
#include "../ramp_base/store.h"
#include "keys.h"
#if ORIG_DTYPE_X == DT_HIFLOAT8
#include "lib/matmul_intf.h"
REGISTER_TILING_DEFAULT(Absent);
__global__ __aicore__ void ramp_up(GM_ADDR x) {}
#endif
__global__ __aicore__ void other(GM_ADDR x) {}
template <typename T, int MODE, bool SHIFTED>
__global__ __aicore__ void climb(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(ramp::Data);
    GET_TILING_DATA(data, tiling);
    for (int i = 0; i < Ops::Base::GetUbBlockSize() / sizeof(T); i++) {
        Store<T>(y, i, i * MODE * data.line.slope + SHIFTED * data.line.start + EXTRA);
    }
}
"""

STORE = """
#include "../inc/platform.h"
template <class T> __aicore__ void Store(GM_ADDR to, int i, int64_t value)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T *)to);
    tensor.SetValue(i, SIGN * value);
}
"""

POINTERS = """
#include "kernel_operator.h"
using namespace AscendC;
using Tensor = const LocalTensor<float> &;
template <class Count, void (*call)(Tensor, Tensor, Count)>
__aicore__ void Apply(Tensor to, Tensor from) { call(to, from, 8); }
extern "C" __global__ __aicore__ void apply(GM_ADDR x)
{
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64);
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer((__gm__ float *)x);
    auto first = buffer.Get<float>(), second = first[8];
    DataCopy(first, gm, 8);
    PipeBarrier<PIPE_ALL>();
    Apply<uint32_t, Tanh<float, false>>(second, first);
    Apply<const int32_t &, Sqrt>(first, second);
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, first, 8);
}
"""

SCRIPT = """
set(UNITS "ascend910b" "ascend950")  # DEPENDENCIES nothing
set(FOLDERS "old" "new")
add_modules_sources(COMPUTE_UNIT ${UNITS} TILING_DIR ${FOLDERS} DEPENDENCIES ramp_base)
if("${ASCEND_COMPUTE_UNIT}" STREQUAL "ascend950")
    add_ops_compile_options(OP_NAME RampUp OPTIONS -DEXTRA=9 -DOTHER)
else()
    add_ops_compile_options(OP_NAME RampUp OPTIONS -DEXTRA=7)
endif()
add_kernel_sources(KERNEL_SRC arch35/steps.cpp COMPUTE_UNITS ascend950 AUTO_SYNC false)
target_include_directories(optiling PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/../../tuned ${TOOLKIT}/usr)
"""

TUNED = """
#include <nlohmann/json.hpp>
#include "register/tuning_tiling_registry.h"
BEGIN_TUNING_TILING_DEF(Tuned)
TUNING_TILING_DATA_FIELD_DEF(int, slope);
END_TUNING_TILING_DEF
inline bool NeverCalled(const nlohmann::json &info) { return info.is_number_unsigned(); }
"""

FILES = {
    "common/inc/util/math_util.h": "int Slope();\n",  # we have a header of this name too
    "common/inc/op_kernel/platform.h": "constexpr int SIGN = -1;\n",
    "common/src/slope.cpp": '#include "tuned.h"\nint Slope() { return Tuned().slope + 2; }\n',
    "tuned/tuned.h": TUNED,
    "common/src/unneeded.cpp": BROKEN,
    "shared/ramp_base/op_host/ramp_base_tiling.cpp": TILING.replace("../../", "math/"),
    "shared/ramp_base/op_host/ramp_down_tiling.cpp": BROKEN,
    "shared/ramp_base/op_kernel/store.h": STORE,
    "math/ramp_up/CMakeLists.txt": SCRIPT,
    "math/ramp_up/op_host/ramp_up_def.cpp": DEFINITION + '/*\n#include "opdev/op_dfx.h"\n*/',
    "math/ramp_up/op_host/launcher.cpp": '#include "opdev/op_executor.h"\n' + BROKEN,
    "math/ramp_up/op_host/ramp_up_tiling_arch35.cpp": BROKEN,
    "math/ramp_up/op_host/new/ramp_up_tiling.cpp": BROKEN,
    "math/ramp_up/op_host/op_api/ramp_up.cpp": BROKEN,
    "math/ramp_up/op_kernel/keys.h": KEYS,
    "math/ramp_up/op_kernel/steps.cpp": KERNEL,
    "math/ramp_up/op_kernel/ramp_up_apt.cpp": BROKEN,
}

X = np.zeros(8, np.float32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    for name, text in FILES.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text, encoding="utf-8")
    return repository / "math" / "ramp_up"


@pytest.fixture(scope="module")
def ramp_up(folder):
    return aicore_sim.load(folder)


def test_an_operator_is_built_from_all_over_its_repository(ramp_up):
    result = aicore_sim.simulate(ramp_up, X, mode=20)
    assert result.outputs["y"].tolist() == [-(40 * i + 107) for i in range(8)]
    # 20 is the fourth value of MODE, whose 4 bits come after the 8 of T.
    assert result.tiling["tiling_key"] == 3 << 8 | 1 << 12
    assert (result.tiling["line.slope"], result.tiling["line.start"]) == (2, 100)


def test_overrides_reach_a_template_key_a_nested_field_and_a_shared_header(folder):
    operator = aicore_sim.load(folder, params={"tiling_key": 1 << 8, "line.slope": 3, "SIGN": 1})
    assert operator(X, mode=20).tolist() == [12 * i + 7 for i in range(8)]


def test_arguments_for_which_no_kernel_is_built_are_the_hosts_fault(ramp_up):
    (finding,) = aicore_sim.simulate(ramp_up, X, mode=5).findings
    assert finding.rule == "invalid-argument"
    assert "T=0, MODE=5, SHIFTED=1" in finding.message


def test_a_call_into_another_chips_source_is_refused_by_name(ramp_up):
    with pytest.raises(NotSimulatedError, match="TileFor950"):
        ramp_up(X, mode=950)


def test_an_operator_that_is_only_for_the_950_is_refused(tmp_path):
    for side in ("op_host", "op_kernel"):
        (tmp_path / side).mkdir()
    (tmp_path / "op_host/def.cpp").write_text(DEFINITION.replace("ascend910b", "ascend950"))
    with pytest.raises(NotSimulatedError, match="RampUp is only for ascend950"):
        aicore_sim.load(tmp_path)


def test_a_call_may_be_passed_as_a_function_pointer(tmp_path):
    (tmp_path / "apply.cpp").write_text(POINTERS)
    x = np.arange(1, 9, dtype=np.float32)
    aicore_sim.simulate(aicore_sim.load(tmp_path / "apply.cpp"), x, cores=1)
    np.testing.assert_allclose(x, np.sqrt(np.tanh(np.arange(1, 9))), rtol=1e-5)


def test_a_recipe_has_only_what_is_for_this_chip(folder):
    recipe = read_recipe(folder)
    assert (recipe.dependencies, recipe.defines) == (["ramp_base"], {"EXTRA": "7"})
    assert (recipe.kernel_file, recipe.auto_sync) == (None, True)


@pytest.mark.parametrize(
    ("call", "auto_sync"),
    [
        ("add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)", False),
        ("add_ops_compile_options(OP_NAME A OPTIONS --cce-auto-sync=off)", False),
        ("add_ops_compile_options(OP_NAME A OPTIONS --cce-auto-sync=on)", True),
        ("if(INTERNAL)\nadd_kernel_sources(AUTO_SYNC false)\nendif()", True),
    ],
)
def test_a_recipe_may_turn_automatic_synchronisation_off(tmp_path, call, auto_sync):
    (tmp_path / "CMakeLists.txt").write_text(call, encoding="utf-8")
    assert read_recipe(tmp_path).auto_sync == auto_sync


@pytest.mark.parametrize(("header", "built"), [("log/log.h", True), ("gone.h", False)])
def test_an_unlisted_source_is_built_only_if_it_has_its_headers(tmp_path, header, built):
    (tmp_path / "common/inc").mkdir(parents=True)
    (host := tmp_path / "ramp/op_host").mkdir(parents=True)
    (host / "../CMakeLists.txt").write_text("target_sources(host op_host/ramp.cpp)")
    (host / "ramp.cpp").write_text("OP_ADD(Ramp);")
    (host / "shape.cpp").write_text(f'#include "{header}"\nIMPL_OP_INFERSHAPE(Ramp);')
    names = [path.name for path in Project(host.parent).host_sources]
    assert names == (["ramp.cpp", "shape.cpp"] if built else ["ramp.cpp"])


def test_a_repositorys_table_gives_options_by_chip(tmp_path):
    table = tmp_path / "scripts/kernel/binary_config/ascendc_config.json"
    table.parent.mkdir(parents=True)
    table.write_text(
        '[{"name": "A", "auto_sync": {"ascend910b": false, "ascend950": true},'
        ' "compile_options": {"ascend910b": ["-DN=2"], "ascend950": ["-DN=5"]}},'
        ' {"name": "B", "compute_units": ["ascend950"], "auto_sync": false}]'
    )
    assert listed_options(tmp_path, "A") == ["-DN=2", "--cce-auto-sync=off"]
    assert listed_options(tmp_path, "B") == []


@pytest.mark.parametrize(("key", "arguments"), [(0, (2, 0)), (7, (9, 1)), (8, None)])
def test_a_key_is_decoded_by_its_ranges(key, arguments):
    keys = TemplateKeys.parse('["uint", "A", 2, 0, 2, 2, 3, 8, 9], ["plain", "B", 1]', "")
    assert keys.decode(key) == arguments


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("K == 12UL", True), ("K / 10 == 1 && !(K & 1)", True), ("K != 12 || K < 3", False)],
)
def test_a_condition_on_the_key(condition, expected):
    assert holds(condition, {"K": 12}) == expected


@pytest.mark.parametrize(
    ("name", "shared", "status"),
    [("Unheard", True, 4), ("Duplicat", True, 3), ("Unheard", False, 3)],
)
def test_a_repository_may_know_names_that_we_do_not(cli, tmp_path, name, shared, status):
    folder = shutil.copytree(bundled.KERNELS / "ScaledAdd", tmp_path / "ops/math/ScaledAdd")
    if shared:
        (tmp_path / "ops/common/inc").mkdir(parents=True)
    (source,) = (folder / "op_kernel").glob("*.cpp")
    source.write_text(source.read_text().replace("GET_TILING", f"AscendC::{name}(); GET_TILING", 1))
    assert cli(f"run {folder} --input x=float32[64] --input y=float32[64]").status == status
