// The files that Python and this program exchange: 32-bit integers, with each list after its length.
#pragma once

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int NONE = -1;

template <class T> int count(const std::vector<T> &items) {
    return static_cast<int>(items.size());
}

class Reader {
  public:
    explicit Reader(const std::string &path) : file(path, std::ios::binary) {
        file.exceptions(std::ios::failbit);
    }

    int number() {
        int32_t value = 0;
        file.read(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }

    float thousandths() {
        return static_cast<float>(number()) / 1000;
    }

    // Of integers, or of a structure that has nothing but integers.
    template <class T = int> std::vector<T> records() {
        std::vector<T> items(number());
        file.read(reinterpret_cast<char *>(items.data()), items.size() * sizeof(T));
        return items;
    }

    // Of a structure that reads itself.
    template <class T> std::vector<T> list() {
        std::vector<T> items;
        for (int left = number(); left > 0; left--)
            items.emplace_back(*this);
        return items;
    }

  private:
    std::ifstream file;
};

inline void log_to(const std::string &path) {
    if (!freopen(path.c_str(), "w", stdout))
        throw std::runtime_error("cannot write " + path);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
}

inline void write_numbers(const std::string &path, const std::vector<int32_t> &numbers) {
    std::ofstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.write(reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(int32_t));
    file.close();
}
