// The small helpers that the vendor's operator repositories share among their host sides.
#pragma once

#include "register/op_def_registry.h"

namespace Ops::Base {

// A divisor of 0 leaves a quotient as it was, and aligns to 0.
template <class T, class U>
constexpr T FloorDiv(T value, U divisor) { return divisor ? value / T(divisor) : value; }
template <class T, class U>
constexpr T CeilDiv(T value, U divisor)
{
    return divisor ? value / T(divisor) + (value % T(divisor) && (value < 0) == (divisor < 0)) : value;
}
template <class T, class U>
constexpr T FloorAlign(T value, U unit) { return FloorDiv(value, unit) * T(unit); }
template <class T, class U>
constexpr T CeilAlign(T value, U unit) { return CeilDiv(value, unit) * T(unit); }

inline uint32_t GetUbBlockSize(const void *) { return 32; }
inline uint32_t GetAivCoreNum(const void *) { return fe::PlatFormInfos().GetCoreNum(); }
inline uint32_t GetUbSize(const void *)
{
    uint64_t size;
    return fe::PlatFormInfos().GetLocalMemSize(fe::LocalMemType::UB, size), size;
}

inline bool IsUnknownRank(const gert::Shape &shape)
{
    return shape.GetDimNum() == 1 && shape[0] == ge::UNKNOWN_DIM_NUM;
}
inline bool IsUnknownShape(const gert::Shape &shape)
{
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM);
}
inline void SetUnknownRank(gert::Shape &shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownShape(int64_t rank, gert::Shape &shape)
{
    shape.SetDimNum(rank);
    std::fill_n(&shape[0], rank, ge::UNKNOWN_DIM);
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape &shape)
{
    std::string text;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        text += (i ? ", " : "") + std::to_string(shape[i]);
    }
    return "[" + text + "]";
}

}  // namespace Ops::Base
