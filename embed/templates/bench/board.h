// The core on a board of C++: its clocks, a master for its registers, and a memory for its DMA.
#pragma once
#include "Vlitesike_core.h"
#include "settings.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <vector>

class Board {
  public:
    static constexpr uint32_t MEMORY_BASE = 0x10000000;
    Vlitesike_core core;
    std::vector<uint32_t> memory;
    uint64_t cycles = 0, engine_khz = ENGINE_KHZ;
    int latency = -1; // from an address until its answer; or if negative, the memory stalls at random

    ~Board() {
        core.final();
    }

    // For one cycle, which is the least that ports.md allows.
    void reset() {
        RESET_PORT = RESET_LEVEL;
        tick();
        RESET_PORT = !RESET_LEVEL;
        forget();
    }

    uint32_t read(uint32_t offset) {
        return required(offset, access(offset, false, 0));
    }
    void write(uint32_t offset, uint32_t word) {
        required(offset, access(offset, true, word));
    }

    void await_interrupt() {
        do {
            tick();
        } while (!core.irq);
    }

    struct Answer {
        bool refused;
        uint32_t word;
    };

  private:
    static constexpr uint64_t MOST_CYCLES = 2000000000;
    uint64_t engine_phase = 0;
    std::minstd_rand stalls;

    bool willing() {
        return latency >= 0 || stalls() % 4 != 0;
    }
    uint64_t due() const {
        return cycles + std::max(latency, 0);
    }

    uint32_t *word_at(uint32_t address) {
        const uint32_t index = (address - MEMORY_BASE) / 4;
        return index < memory.size() ? &memory[index] : nullptr;
    }

    static uint32_t required(uint32_t offset, Answer answer) {
        if (answer.refused) {
            std::printf("FAIL: a bus error at offset 0x%X\n", offset);
            std::exit(1);
        }
        return answer.word;
    }

    // One cycle of `clock`, and the engine's that fall within it. `sample` sees the ports just before the
    // edge.
    template <typename Sample> void step(CData &clock, Sample sample) {
        if (++cycles > MOST_CYCLES) {
            std::puts("FAIL: the core hangs");
            std::exit(1);
        }
        clock = 0;
        engine_phase += engine_khz;
        do {
            core.engine_clk = 0;
            core.eval();
            if (!clock) {
                sample();
            }
            clock = 1;
            core.engine_clk = engine_phase >= BUS_KHZ;
            engine_phase -= core.engine_clk * BUS_KHZ;
            core.eval();
        } while (engine_phase >= BUS_KHZ);
    }

#if WISHBONE
#include "wishbone.h"
#else
#include "axi.h"
#endif
};
