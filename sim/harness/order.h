// Which of the engine's commands are known to come before which, by vector clocks. Time plays no part.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// A field of one of the engine's 32-bit formats.
struct Field {
    unsigned low, bits;

    constexpr uint32_t of(uint32_t word) const {
        return word >> low & ((1U << bits) - 1);
    }
};

#include "engine_map.h" // generated

constexpr unsigned TRANSFERS = engine::MAX_QUEUES; // the DMA's queue, after those of the calls

// As the driver numbers them, which may be several to one of the engine's.
inline std::string queue_numbers(unsigned queue) {
    std::string text;
    for (unsigned number = 0; number < engine::MAX_QUEUES; number++) {
        if (number * engine::QUEUES / engine::MAX_QUEUES == queue) {
            text += (text.empty() ? "" : " or ") + std::to_string(number);
        }
    }
    return text;
}

// For each queue, how many of its commands have certainly ended.
using Clock = std::array<uint64_t, TRANSFERS + 1>;

inline void join(Clock &clock, const Clock &other) {
    for (size_t queue = 0; queue < clock.size(); queue++) {
        clock[queue] = std::max(clock[queue], other[queue]);
    }
}

inline bool covers(const Clock &clock, const Clock &other) {
    return std::equal(clock.begin(), clock.end(), other.begin(), std::greater_equal<>());
}

class Order {
  public:
    // A call or a transfer joins `queue`. Gives what ends before it does, itself included.
    const Clock &add(unsigned queue) {
        Clock &clock = queues_[queue];
        join(clock, cpu_);
        std::vector<Clock> &past = past_[queue];
        const size_t place = clock[queue]++ % TICKETS;
        past.resize(std::max(past.size(), place + 1));
        return past[place] = clock;
    }

    // A WAIT joins `queue`. Its ticket holds only the low bits of a count.
    void wait(unsigned queue, unsigned other, uint32_t ticket) {
        const uint64_t given = queues_[other][other], age = (given - ticket) % TICKETS;
        if (age < given && age < TICKETS / 2) {
            join(queues_[queue], past_[other][(given - age - 1) % TICKETS]);
        }
    }

    void cpu_waits_for(unsigned queue) {
        join(cpu_, queues_[queue]);
    }

    const Clock &cpu() const {
        return cpu_;
    }

  private:
    static constexpr uint64_t TICKETS = 1 << engine::TICKET_BITS;

    Clock cpu_{};
    std::array<Clock, TRANSFERS + 1> queues_{};
    std::array<std::vector<Clock>, TRANSFERS + 1> past_; // each command's clock, by its ticket
};
