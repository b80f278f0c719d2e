// The bounds-checked copies that host code gets with the vendor's headers.
#pragma once

#include <string.h>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void *dst, size_t capacity, const void *src, size_t count)
{
    return dst && src && count <= capacity ? (memcpy(dst, src, count), EOK) : 34;  // ERANGE
}
inline errno_t memset_s(void *dst, size_t capacity, int value, size_t count)
{
    return dst && count <= capacity ? (memset(dst, value, count), EOK) : 34;
}
