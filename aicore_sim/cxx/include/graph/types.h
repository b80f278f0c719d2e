// The graph engine's element types, formats and statuses.
#pragma once

#include <stdint.h>

#include <string>
#include <vector>

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;

// Tiling functions pass these numbers to their kernels, so they are the real ones.
enum DataType {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6, DT_UINT16 = 7,
    DT_UINT32 = 8, DT_INT64 = 9, DT_UINT64 = 10, DT_DOUBLE = 11, DT_BOOL = 12, DT_STRING = 13,
    DT_COMPLEX64 = 16, DT_COMPLEX128 = 17, DT_QINT8 = 18, DT_QINT16 = 19, DT_QINT32 = 20, DT_QUINT8 = 21,
    DT_QUINT16 = 22, DT_BF16 = 27, DT_UNDEFINED = 28, DT_INT4 = 29, DT_UINT1 = 30, DT_COMPLEX32 = 33,
    DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2 = 35, DT_FLOAT8_E4M3FN = 36, DT_MAX = 64,
};

enum Format {
    FORMAT_NCHW = 0, FORMAT_NHWC = 1, FORMAT_ND = 2, FORMAT_NC1HWC0 = 3, FORMAT_FRACTAL_Z = 4,
    FORMAT_HWCN = 16, FORMAT_NDHWC = 27, FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW = 30, FORMAT_NDC1HWC0 = 32,
    FORMAT_RESERVED = 40, FORMAT_NCL = 47,
};

inline int GetSizeByDataType(DataType type)
{
    switch (type) {
    case DT_INT8: case DT_UINT8: case DT_BOOL:
        return 1;
    case DT_FLOAT16: case DT_BF16: case DT_INT16: case DT_UINT16:
        return 2;
    case DT_FLOAT: case DT_INT32: case DT_UINT32: case DT_COMPLEX32:
        return 4;
    case DT_INT64: case DT_UINT64: case DT_DOUBLE: case DT_COMPLEX64:
        return 8;
    case DT_COMPLEX128:
        return 16;
    default:
        return -1;
    }
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t &length)
    {
        return GetSizeByDataType(type) > 0 && (length = GetSizeByDataType(type));
    }
    // These end up only in messages.
    static std::string DataTypeToSerialString(DataType type) { return "data type " + std::to_string(type); }
    static std::string FormatToSerialString(Format format) { return "format " + std::to_string(format); }
};

}  // namespace ge
