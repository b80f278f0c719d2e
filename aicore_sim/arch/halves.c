/* x86's own conversions between half and float, as the inner loops of two NumPy ufuncs.
 * It includes no vector header, which would take ten times as long to compile as the rest. */

#include <stdint.h>
#include <string.h>

enum { LANES = 8, NEAREST_EVEN = 0 };
typedef short Halves __attribute__((vector_size(2 * LANES)));
typedef float Floats __attribute__((vector_size(4 * LANES)));

#define WIDEN(halves) __builtin_ia32_vcvtph2ps256(halves)
#define NARROW(floats) __builtin_ia32_vcvtps2ph256(floats, NEAREST_EVEN)

/* Whole vectors while both arrays are contiguous, and then one element at a time. */
#define LOOP(name, From, To, CONVERT)                                                  \
    void name(char **arrays, const intptr_t *count, const intptr_t *steps, void *data) \
    {                                                                                  \
        const char *from = arrays[0];                                                  \
        char *to = arrays[1];                                                          \
        intptr_t left = *count;                                                        \
        if (steps[0] == sizeof(From) / LANES && steps[1] == sizeof(To) / LANES) {      \
            for (; left >= LANES; left -= LANES, from += sizeof(From), to += sizeof(To)) { \
                From given;                                                            \
                memcpy(&given, from, sizeof given);                                    \
                To made = CONVERT(given);                                              \
                memcpy(to, &made, sizeof made);                                        \
            }                                                                          \
        }                                                                              \
        for (; left > 0; left--, from += steps[0], to += steps[1]) {                   \
            From given = {0};                                                          \
            memcpy(&given, from, sizeof given / LANES);                                \
            To made = CONVERT(given);                                                  \
            memcpy(to, &made, sizeof made / LANES);                                    \
        }                                                                              \
    }

LOOP(widen, Halves, Floats, WIDEN)
LOOP(narrow, Floats, Halves, NARROW)
