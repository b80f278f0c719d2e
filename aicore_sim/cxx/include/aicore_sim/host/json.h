// Stands for nlohmann/json.hpp where that is not installed. Hosts use it for compile info and for
// the tuning bank, which are both empty here. So it holds only an empty value, and refuses the rest.
#pragma once

#include "aicore_sim/host/standard.h"
#include "aicore_sim/runtime/bridge.h"

namespace nlohmann {

class json {
public:
    json() = default;
    template <class T>
    json(const T &) { refuse(); }

    static json parse(const std::string &text) { return text == "{}" ? json() : json(text); }
    std::string dump(int indent = -1) const { return "{}"; }

    bool empty() const { return true; }
    size_t size() const { return 0; }
    size_t count(const std::string &) const { return 0; }
    bool contains(const std::string &) const { return false; }
    const json *find(const std::string &) const { return end(); }
    const json *begin() const { return end(); }
    const json *end() const { return this; }
    const json *cend() const { return end(); }

    json &operator[](const std::string &) { return refuse(), *this; }
    const json &operator[](const std::string &key) const { return at(key); }
    const json &at(const std::string &) const { return refuse(), *this; }
    template <class T>
    T get() const { return refuse(), T(); }
    template <class T>
    void get_to(T &&) const { refuse(); }

private:
    static void refuse()
    {
        aicore_sim::not_simulated({}, "JSON with content, such as the compile info of a kernel written in TBE,");
    }
};

}  // namespace nlohmann

#define NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(...)
#define NLOHMANN_DEFINE_TYPE_INTRUSIVE(...)
