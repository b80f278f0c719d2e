// The graph engine's element types, formats and statuses.
#pragma once

#include <stdint.h>

#include <string>
#include <vector>

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY

// Each element type's name, number and bits. Tiling functions pass the numbers to their kernels, so
// they are the real ones.
#define AICORE_SIM_DATA_TYPES(X) \
    X(DT_FLOAT, 0, 32) X(DT_FLOAT16, 1, 16) X(DT_INT8, 2, 8) X(DT_INT32, 3, 32) X(DT_UINT8, 4, 8) \
    X(DT_INT16, 6, 16) X(DT_UINT16, 7, 16) X(DT_UINT32, 8, 32) X(DT_INT64, 9, 64) X(DT_UINT64, 10, 64) \
    X(DT_DOUBLE, 11, 64) X(DT_BOOL, 12, 8) X(DT_STRING, 13, 0) X(DT_DUAL_SUB_INT8, 14, 8) \
    X(DT_DUAL_SUB_UINT8, 15, 8) X(DT_COMPLEX64, 16, 64) X(DT_COMPLEX128, 17, 128) X(DT_QINT8, 18, 8) \
    X(DT_QINT16, 19, 16) X(DT_QINT32, 20, 32) X(DT_QUINT8, 21, 8) X(DT_QUINT16, 22, 16) \
    X(DT_RESOURCE, 23, 64) X(DT_STRING_REF, 24, 0) X(DT_DUAL, 25, 40) X(DT_VARIANT, 26, 64) \
    X(DT_BF16, 27, 16) X(DT_UNDEFINED, 28, 0) X(DT_INT4, 29, 4) X(DT_UINT1, 30, 1) X(DT_INT2, 31, 2) \
    X(DT_UINT2, 32, 2) X(DT_COMPLEX32, 33, 32) X(DT_HIFLOAT8, 34, 8) X(DT_FLOAT8_E5M2, 35, 8) \
    X(DT_FLOAT8_E4M3FN, 36, 8) X(DT_FLOAT8_E8M0, 37, 8) X(DT_FLOAT6_E3M2, 38, 6) \
    X(DT_FLOAT6_E2M3, 39, 6) X(DT_FLOAT4_E2M1, 40, 4) X(DT_FLOAT4_E1M2, 41, 4) X(DT_HIFLOAT4, 42, 4)

// In the order of their numbers, from 0.
#define AICORE_SIM_FORMATS(X) \
    X(FORMAT_NCHW) X(FORMAT_NHWC) X(FORMAT_ND) X(FORMAT_NC1HWC0) X(FORMAT_FRACTAL_Z) \
    X(FORMAT_NC1C0HWPAD) X(FORMAT_NHWC1C0) X(FORMAT_FSR_NCHW) X(FORMAT_FRACTAL_DECONV) X(FORMAT_C1HWNC0) \
    X(FORMAT_FRACTAL_DECONV_TRANSPOSE) X(FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS) X(FORMAT_NC1HWC0_C04) \
    X(FORMAT_FRACTAL_Z_C04) X(FORMAT_CHWN) X(FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS) X(FORMAT_HWCN) \
    X(FORMAT_NC1KHKWHWC0) X(FORMAT_BN_WEIGHT) X(FORMAT_FILTER_HWCK) X(FORMAT_HASHTABLE_LOOKUP_LOOKUPS) \
    X(FORMAT_HASHTABLE_LOOKUP_KEYS) X(FORMAT_HASHTABLE_LOOKUP_VALUE) X(FORMAT_HASHTABLE_LOOKUP_OUTPUT) \
    X(FORMAT_HASHTABLE_LOOKUP_HITS) X(FORMAT_C1HWNCoC0) X(FORMAT_MD) X(FORMAT_NDHWC) \
    X(FORMAT_FRACTAL_ZZ) X(FORMAT_FRACTAL_NZ) X(FORMAT_NCDHW) X(FORMAT_DHWCN) X(FORMAT_NDC1HWC0) \
    X(FORMAT_FRACTAL_Z_3D) X(FORMAT_CN) X(FORMAT_NC) X(FORMAT_DHWNC) X(FORMAT_FRACTAL_Z_3D_TRANSPOSE) \
    X(FORMAT_FRACTAL_ZN_LSTM) X(FORMAT_FRACTAL_Z_G) X(FORMAT_RESERVED) X(FORMAT_ALL) X(FORMAT_NULL) \
    X(FORMAT_ND_RNN_BIAS) X(FORMAT_FRACTAL_ZN_RNN) X(FORMAT_NYUV) X(FORMAT_NYUV_A) X(FORMAT_NCL) \
    X(FORMAT_FRACTAL_Z_WINO) X(FORMAT_C1HWC0) X(FORMAT_FRACTAL_NZ_C0_16) X(FORMAT_FRACTAL_NZ_C0_32) \
    X(FORMAT_FRACTAL_NZ_C0_2) X(FORMAT_FRACTAL_NZ_C0_4) X(FORMAT_FRACTAL_NZ_C0_8)

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649,
                      GRAPH_NOT_CHANGED = 1343242304, GRAPH_PARAM_OUT_OF_RANGE = 50331659;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM}, UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

// The size of a type that is smaller than a byte is given as this plus its bits.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define AICORE_SIM_ROW(name, number, bits) name = number,
enum DataType { AICORE_SIM_DATA_TYPES(AICORE_SIM_ROW) DT_MAX };
#undef AICORE_SIM_ROW

#define AICORE_SIM_ROW(name) name,
enum Format { AICORE_SIM_FORMATS(AICORE_SIM_ROW) FORMAT_END, FORMAT_MAX = 0xff };
#undef AICORE_SIM_ROW

inline int GetSizeByDataType(DataType type)
{
#define AICORE_SIM_ROW(name, number, bits) \
    case name: return !bits ? -1 : bits % 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
    switch (type) {
        AICORE_SIM_DATA_TYPES(AICORE_SIM_ROW)
    default: return -1;
    }
#undef AICORE_SIM_ROW
}

inline int64_t GetSizeInBytes(int64_t count, DataType type)
{
    int size = GetSizeByDataType(type);
    if (count < 0 || size < 0) {
        return -1;
    }
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8 : count * size;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }

inline const char *GetFormatName(Format format)
{
#define AICORE_SIM_ROW(name) &#name[sizeof "FORMAT"],
    static const char *const names[] = {AICORE_SIM_FORMATS(AICORE_SIM_ROW)};
#undef AICORE_SIM_ROW
    return GetPrimaryFormat(format) < FORMAT_END ? names[GetPrimaryFormat(format)] : "UNKNOWN";
}

class AscendString {
public:
    AscendString(const char *text = "") : text(text ? text : "") {}
    AscendString(const char *text, size_t length) : text(text, length) {}

    const char *GetString() const { return text.c_str(); }
    size_t GetLength() const { return text.size(); }
    bool operator==(const AscendString &other) const { return text == other.text; }
    bool operator!=(const AscendString &other) const { return text != other.text; }
    bool operator<(const AscendString &other) const { return text < other.text; }

private:
    std::string text;
};

struct TypeUtils {
    // A type that is smaller than a byte has a length of 1.
    static bool GetDataTypeLength(DataType type, uint32_t &length)
    {
        return GetSizeByDataType(type) > 0 && (length = GetSizeInBytes(1, type));
    }
    static std::string DataTypeToSerialString(DataType type)
    {
#define AICORE_SIM_ROW(name, number, bits) case name: return #name;
        switch (type) {
            AICORE_SIM_DATA_TYPES(AICORE_SIM_ROW)
        default: return "UNDEFINED";
        }
#undef AICORE_SIM_ROW
    }
    static DataType SerialStringToDataType(const std::string &name)
    {
        for (int type = 0; type < DT_MAX; ++type) {
            if (name == DataTypeToSerialString(DataType(type))) {
                return DataType(type);
            }
        }
        return DT_UNDEFINED;
    }
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static Format SerialStringToFormat(const std::string &name)
    {
        for (int format = 0; format < FORMAT_END; ++format) {
            if (name == GetFormatName(Format(format))) {
                return Format(format);
            }
        }
        return FORMAT_RESERVED;
    }
    static Format DataFormatToFormat(const std::string &name) { return SerialStringToFormat(name); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
};

}  // namespace ge
