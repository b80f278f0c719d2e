// The mark on what the toolkit's shared library exports. Here all of it is in headers.
#pragma once

#ifndef OPBASE_API
#define OPBASE_API
#endif
