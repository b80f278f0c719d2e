// The counters that the build puts on a kernel's statements. They are emptied into the running core's
// log before each call of the facade, which reads that log only when the core has finished.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace aicore_sim {

extern "C" {
ptrdiff_t PyList_Size(void *);
ptrdiff_t PyByteArray_Size(void *);
int PyByteArray_Resize(void *, ptrdiff_t);
char *PyByteArray_AsString(void *);
}

// EXECUTED of program/code.py.
struct Executed {
    int32_t position, statement;
    int64_t times;
};

struct Counter {
    int64_t times;
    int32_t next;    // the statement that was first reached after this one
    int32_t logged;  // its latest entry in a log
};

// Statement 0 is none, and heads the list of those that have run since the counters were emptied.
inline Counter counters[1 << 20];
inline int32_t last_counted;

// It is always false, so that `if (count(n)) {} else` can stand before any statement.
constexpr bool count(int32_t statement)
{
    if (!__builtin_is_constant_evaluated() && !counters[statement].times++) {
        last_counted = counters[last_counted].next = statement;
    }
    return false;
}

// `rows` is the core's stream so far. Host code has no log. False if memory has run out.
inline bool log_counts(void *rows, void *log)
{
    int32_t position = log ? PyList_Size(rows) : 0;
    for (int32_t statement = 0; statement != last_counted;) {
        Counter &counter = counters[statement = counters[statement].next];
        int64_t times = counter.times;
        counter.times = 0;
        if (!log) {
            continue;
        }
        int32_t length = PyByteArray_Size(log) / sizeof(Executed);
        Executed *entry = reinterpret_cast<Executed *>(PyByteArray_AsString(log)) + counter.logged;
        if (counter.logged < length && entry->position == position && entry->statement == statement) {
            entry->times += times;
        } else if (PyByteArray_Resize(log, (length + 1) * sizeof(Executed)) == 0) {
            counter.logged = length;
            reinterpret_cast<Executed *>(PyByteArray_AsString(log))[length] = {position, statement, times};
        } else {
            return false;
        }
    }
    last_counted = 0;
    return true;
}

}  // namespace aicore_sim
