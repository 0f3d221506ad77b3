// Clocks the SoC, with its UART on stdin and stdout.
#include "Vlitesike.h"
#include "audit.h"
#include "debugger.h"
#include "gate.h"
#include "host.h"
#include "options.h"
#include "power.h"
#include "profile.h"
#include "races.h"
#include "waveform.h"

#include <chrono>
#include <csignal>
#include <optional>

namespace {

constexpr uint64_t CYCLES_BETWEEN_EXCHANGES = 1 << 13;

constexpr unsigned A0 = 10; // the register of a function's first argument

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
        if (!options.timeline.empty() || !options.profile.empty()) {
            if (engine::QUEUES == 0) {
                throw Failure(BAD_USAGE, "--timeline and --profile follow the engine, and this SoC has none");
            }
            File file =
                options.timeline.empty() ? File(nullptr, fclose) : create(options.timeline, options.force);
            const uint64_t engine_period = period() * options.ratio.system / options.ratio.engine;
            races_.timeline = &timeline_.emplace(context_, std::move(file), engine_period);
        }
        if (!options.profile.empty()) {
            profile_.emplace(cpu_, *timeline_, create(options.profile, options.force), options.main);
        }
        if (options.debug != 0) {
            debugger_.emplace(context_, cpu_, terminal_, options.debug);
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
            if (soc_.restart) {
                report_restart();
            }
            if (cpu_.valid && cpu_.pc == options_.exit && options_.exit != 0 && cpu_.registers[A0] == 0) {
                break;
            }
            if (debugger_) {
                debugger_->watch();
            }
            if (empty_polls_ >= POLLS_BEFORE_IDLE && !wait_for_input()) {
                break;
            }
            if (cycle_ % CYCLES_BETWEEN_EXCHANGES == 0) {
                terminal_.exchange(false);
                check_timeout();
                is_interrupted();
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
        cpu_.watch();
        try {
            races_.watch(soc_);
        } catch (const Failure &race) {
            if (debugger_) {
                fprintf(stderr, "simulator: %s\n", race.what());
                debugger_->stop(SIGABRT, cpu_.latest);
            }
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
                waveform_->dump(clocks_.picoseconds(period()));
            }
            if (audit_) {
                audit_->sample(rising, soc_.timing, soc_.trigger);
            }
            if (timeline_ && rising.engine) {
                timeline_->watch_engine(clocks_.picoseconds(period()));
            }
            risen = rising.system;
        }
        cycle_++;
        if (timeline_) {
            timeline_->watch_system(clocks_.picoseconds(period()), soc_.engine_active, soc_.timing);
        }
        if (profile_) {
            profile_->watch(soc_.engine_active, soc_.timing);
        }
    }

    uint64_t period() const {
        return 1'000'000 / options_.mhz;
    }

    // Only a trap's report has a pc, and that of a stray access is from well after it.
    void report_restart() {
        const std::string &line = terminal_.last_line();
        const size_t at = line.find(" pc 0x");
        const std::optional<uint32_t> strayed = std::exchange(cpu_.strayed, std::nullopt);
        const std::string where =
            at == std::string::npos
                ? ""
                : located(options_.locate, strayed.value_or(strtoul(&line[at + 4], nullptr, 16)));
        const std::string cause =
            "the firmware stopped at cycle " + std::to_string(cycle_) + " with \"" + line + "\"" + where;
        if (!options_.survive_traps) {
            fail(TRAPPED, cause);
        }
        if (!where.empty()) {
            fprintf(stderr, "simulator: %s\n", cause.c_str());
        }
    }

    bool is_interrupted() {
        return debugger_ && debugger_->is_wanted();
    }

    void press_reset() {
        button_pressed = 0;
        soc_.button = 1;
        for (int i = 0; i < 8; i++) {
            step();
        }
        soc_.button = 0;
        cpu_.strayed.reset();
    }

    // The clock stands still meanwhile. Returns whether there is anything to go on for.
    bool wait_for_input() {
        while (!terminal_.has_input() && !terminal_.ended() && !button_pressed && !ending_signal &&
               !is_interrupted()) {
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
        return hex(cpu_.latest) + located(options_.locate, cpu_.latest);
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
    Cpu cpu_{context_};
    std::optional<Timeline> timeline_;
    std::optional<Profile> profile_;
    std::optional<Debugger> debugger_;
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
        if (*failure.what() != 0) {
            fprintf(failure.status ? stderr : stdout, "%s%s\n", failure.status ? "simulator: " : "",
                    failure.what());
        }
        return failure.status;
    }
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
    return FINISHED;
}
