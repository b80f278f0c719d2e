// The standard headers that the toolkit's own bring to an operator's host sources. They come first
// in each, so that one precompiled copy serves all.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// The build cuts the preprocessed text here.
struct aicore_sim_standard_headers;
