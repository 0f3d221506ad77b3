// Clocks the SoC, with its UART on stdin and stdout.
#include "Vlitesike.h"
#include "audit.h"
#include "gate.h"
#include "host.h"
#include "options.h"
#include "power.h"
#include "races.h"
#include "waveform.h"

#include <chrono>
#include <csignal>
#include <optional>

namespace {

constexpr uint64_t CYCLES_BETWEEN_EXCHANGES = 1 << 13;

volatile sig_atomic_t button_pressed = 0;

class Simulation {
  public:
    explicit Simulation(const Options &options)
        : options_(options), noise_(options.noise), clocks_(context_, soc_, options) {
        soc_.beat = options.ratio.engine;
        if (!options.waveform.empty()) {
            waveform_.emplace(soc_, options.waveform, options.force);
        }
        if (!options.audit.empty()) {
            audit_.emplace(context_, create(options.audit, options.force));
        }
        if (!options.snapshot.empty()) {
            snapshot_ = create(options.snapshot, options.force);
        }
        // The first evaluation reads the memory files from here.
        if (chdir(options.memory.c_str())) {
            throw system_failure("cannot find the firmware in " + options.memory);
        }
    }

    ~Simulation() {
        if (snapshot_) {
            write_snapshot(context_, snapshot_.get());
        }
        if (options_.counts) {
            clocks_.report(stderr);
        }
        soc_.final();
    }

    // Returns once input has ended and the firmware is waiting for more, or a signal has come.
    void run() {
        soc_.eval(); // with both clocks low
        press_reset();
        if (options_.scope) {
            return Scope(context_, soc_, clocks_, noise_, races_, options_).serve();
        }
        while (!ending_signal) {
            step();
            if (soc_.restart && !options_.survive_traps) {
                fail(TRAPPED, "the firmware stopped at cycle " + std::to_string(cycle_) + " with \"" +
                                  terminal_.last_line() + "\"");
            }
            if (empty_polls_ >= POLLS_BEFORE_IDLE && !wait_for_input()) {
                break;
            }
            if (cycle_ % CYCLES_BETWEEN_EXCHANGES == 0) {
                terminal_.exchange(false);
                check_timeout();
            }
            if (cycle_ - last_active_ > options_.hang) {
                fail(HUNG, "the SoC hangs: no console input or output for " + std::to_string(options_.hang) +
                               " cycles, and the CPU is at " + program_counter());
            }
            if (button_pressed || cycle_ == options_.reset_at) {
                press_reset();
            }
        }
        terminal_.flush();
    }

  private:
    void step() {
        soc_.rx_valid = soc_.rx_ready && terminal_.has_input() && !soc_.button;
        soc_.rx_data = soc_.rx_valid ? terminal_.take() : 0;
        soc_.noise_bit = soc_.noise_enable && noise_.sample();
        tick();
        try {
            races_.watch(soc_);
        } catch (const Failure &race) {
            fail(race.status, race.what());
        }
        if (soc_.tx_valid) {
            terminal_.put(static_cast<char>(soc_.tx_data));
        }
        empty_polls_ = soc_.tx_valid || soc_.rx_valid || soc_.button ? 0 : empty_polls_ + soc_.starved;
        if (soc_.tx_valid || soc_.starved) {
            last_active_ = cycle_;
        }
        if (soc_.rx_valid) {
            last_input_ = cycle_;
        }
    }

    // Runs up to the system's next rising edge, and through it.
    void tick() {
        for (bool risen = false; !risen;) {
            const bool was_triggered = soc_.trigger;
            const Clocks::Edge rising = clocks_.drive();
            // A window also takes in the edge that closes it, so that a viewer shows the pin fall.
            if (waveform_ && (soc_.trigger || was_triggered || !options_.window)) {
                waveform_->dump(clocks_.picoseconds(1'000'000 / options_.mhz));
            }
            if (audit_) {
                audit_->sample(rising, soc_.timing, soc_.trigger);
            }
            risen = rising.system;
        }
        cycle_++;
    }

    void press_reset() {
        button_pressed = 0;
        soc_.button = 1;
        for (int i = 0; i < 8; i++) {
            step();
        }
        soc_.button = 0;
    }

    // The clock stands still meanwhile. Returns whether there is anything to go on for.
    bool wait_for_input() {
        while (!terminal_.has_input() && !terminal_.ended() && !button_pressed && !ending_signal) {
            terminal_.exchange(true);
        }
        return !terminal_.ended();
    }

    void check_timeout() {
        const auto now = std::chrono::steady_clock::now();
        if (cycle_ - std::max(last_active_, last_input_) <= CYCLES_BETWEEN_EXCHANGES) {
            quiet_since_ = now;
        } else if (options_.timeout_ms &&
                   now - quiet_since_ > std::chrono::milliseconds(options_.timeout_ms)) {
            char seconds[32];
            snprintf(seconds, sizeof seconds, "%g", static_cast<double>(options_.timeout_ms) / 1000);
            fail(HUNG, std::string("the firmware did not answer within the timeout of ") + seconds +
                           " s, and the CPU is at " + program_counter());
        }
    }

    std::string program_counter() {
        char text[16];
        const void *pc = visible(context_).at("lastStagePc")->datap();
        snprintf(text, sizeof text, "0x%08X", *static_cast<const uint32_t *>(pc));
        return text;
    }

    [[noreturn]] void fail(Status status, const std::string &cause) {
        terminal_.flush();
        throw Failure(status, cause);
    }

    const Options &options_;
    Terminal terminal_;
    Noise noise_;
    VerilatedContext context_;
    Vlitesike soc_{&context_};
    GatedClocks clocks_;
    Races races_{context_, options_.memory + "/kernels.txt"};
    std::optional<Waveform> waveform_;
    std::optional<Audit> audit_;
    File snapshot_{nullptr, fclose};
    uint64_t cycle_ = 0, last_active_ = 0, last_input_ = 0;
    std::chrono::steady_clock::time_point quiet_since_;
    unsigned empty_polls_ = 0;
};

} // namespace

int main(int count, char **arguments) {
    signal(SIGUSR1, [](int) { button_pressed = 1; });
    for (int number : {SIGINT, SIGTERM}) {
        signal(number, [](int received) { ending_signal = received; });
    }
    try {
        const Options options(count, arguments);
        std::make_unique<Simulation>(options)->run();
    } catch (const Failure &failure) {
        fprintf(failure.status ? stderr : stdout, "%s%s\n", failure.status ? "simulator: " : "",
                failure.what());
        return failure.status;
    }
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    return FINISHED;
}
