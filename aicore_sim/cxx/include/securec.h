// The bounds-checked copies that host code gets with the vendor's headers.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif

inline errno_t memcpy_s(void *dst, size_t capacity, const void *src, size_t count)
{
    return dst && src && count <= capacity ? (memcpy(dst, src, count), EOK) : 34;  // ERANGE
}
inline errno_t memset_s(void *dst, size_t capacity, int value, size_t count)
{
    return dst && count <= capacity ? (memset(dst, value, count), EOK) : 34;
}
inline errno_t memmove_s(void *dst, size_t capacity, const void *src, size_t count)
{
    return dst && src && count <= capacity ? (memmove(dst, src, count), EOK) : 34;
}
inline errno_t strncpy_s(char *dst, size_t capacity, const char *src, size_t count)
{
    size_t length = src ? strnlen(src, count) : capacity;
    return dst && length < capacity ? (memcpy(dst, src, length), dst[length] = 0, EOK) : 34;
}
inline errno_t strcpy_s(char *dst, size_t capacity, const char *src) { return strncpy_s(dst, capacity, src, capacity); }
inline errno_t strcat_s(char *dst, size_t capacity, const char *src)
{
    size_t used = dst ? strnlen(dst, capacity) : 0;
    return strcpy_s(dst + used, capacity - used, src);
}

// These give the text's length, or -1 if it was cut short.
inline int vsnprintf_s(char *dst, size_t capacity, size_t count, const char *format, va_list values)
{
    size_t room = count < capacity ? count + 1 : capacity;
    int length = vsnprintf(dst, room, format, values);
    return size_t(length) < room ? length : -1;
}
inline int snprintf_s(char *dst, size_t capacity, size_t count, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf_s(dst, capacity, count, format, values);
    va_end(values);
    return length;
}
template <class... A>
int sprintf_s(char *dst, size_t capacity, const char *format, A... values)
{
    return snprintf_s(dst, capacity, capacity, format, values...);
}
