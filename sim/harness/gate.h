// Stops the clocks of the parts that are at rest, so that a CPU which works alone simulates quickly.
//
// The engine is at rest once it has been idle for long enough to empty its pipelines, and stays so until one
// of the system's registers that it reads takes a new value. The peripherals, which include the engine's side
// of the system's clock, then rest too, until the CPU addresses one of them. design.py has their list.
#pragma once

#include "Vlitesike.h"
#include "audit.h"
#include "clocks.h"
#include "options.h"

// Lets a clock through for as many cycles after each `wake` as its logic needs to settle.
class Gate {
  public:
    explicit Gate(uint64_t cycles_to_settle)
        : cycles_to_settle_(cycles_to_settle), closes_(cycles_to_settle) {}

    bool open() const {
        return cycles_ < closes_;
    }

    void wake() {
        closes_ = cycles_ + cycles_to_settle_;
    }

    void count() {
        skipped_ += !open();
        cycles_++;
    }

    void report(FILE *file, const char *name) const {
        fprintf(file, "%s: skipped %" PRIu64 " of %" PRIu64 " cycles\n", name, skipped_, cycles_);
    }

  private:
    const uint64_t cycles_to_settle_;
    uint64_t closes_, cycles_ = 0, skipped_ = 0;
};

class GatedClocks {
  public:
    // A register that counts on in an idle engine steers nothing, but waveforms and power traces show it.
    GatedClocks(VerilatedContext &context, Vlitesike &soc, const Options &options)
        : soc_(soc), clocks_(options.ratio, !options.waveform.empty()),
          skip_(options.skip && options.waveform.empty() && !options.scope) {
        const std::vector<std::string> names = {
#include "engine_inputs.inc"
        };
        const auto all = visible(context);
        for (const std::string &name : names) {
            const VerilatedVar *variable = all.at(name);
            for (size_t i = 0; i < variable->totalSize(); i++) {
                inputs_.push_back({static_cast<const uint8_t *>(variable->datap()) + i, 0});
            }
        }
    }

    // Takes the SoC through the next edge.
    Clocks::Edge drive() {
        const Clocks::Edge rising = clocks_.drive(*this, soc_.clk, soc_.beat_clk);
        if (rising.engine) {
            engine_.count();
        }
        if (rising.system) {
            peripherals_.count();
            if (!skip_ || soc_.engine_active || inputs_changed()) {
                engine_.wake();
            }
            if (soc_.peripherals_active || engine_.open()) {
                peripherals_.wake();
            }
        }
        return rising;
    }

    void eval() {
        soc_.engine_clk = soc_.beat_clk && engine_.open();
        soc_.peripherals_clk = soc_.clk && peripherals_.open();
        soc_.eval();
    }

    uint64_t picoseconds(uint64_t system_period) const {
        return clocks_.picoseconds(system_period);
    }

    void report(FILE *file) const {
        peripherals_.report(file, "peripherals");
        engine_.report(file, "engine");
    }

  private:
    struct Input {
        const uint8_t *now;
        uint8_t before;
    };

    bool inputs_changed() {
        unsigned changes = 0;
        for (Input &input : inputs_) {
            changes |= *input.now ^ input.before;
            input.before = *input.now;
        }
        return changes != 0;
    }

    Vlitesike &soc_;
    Clocks clocks_;
    const bool skip_;
    std::vector<Input> inputs_;
    Gate engine_{128}, peripherals_{16};
};
