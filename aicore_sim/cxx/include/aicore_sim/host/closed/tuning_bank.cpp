// The toolkit's bank of tilings that were tuned on a card. Here it is empty, so what an operator
// registers with it is never used. The declarations are the repository's.
#include "op_host/register/tuning_bank_key_registry.h"
#include "op_host/runtime_kb_api.h"

namespace tuningtiling {

OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString &, const OpBankKeyConvertFunV2 &) {}
OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString &, const OpBankParseFunV2 &,
                                                 const OpBankLoadFunV2 &) {}
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString &, TuningTilingDefConstructor) {}

}  // namespace tuningtiling

uint32_t RuntimeKb::QueryBank(const void *, size_t, const std::string &, const std::string &, uint32_t,
                              tuningtiling::TuningTilingDefPtr &)
{
    constexpr uint32_t NO_SUCH_KEY = 1;
    return NO_SUCH_KEY;
}
