// Power traces: the bits that toggle in each of the engine's cycles, in the whole SoC.
//
// A Request and its bytes for the UART come on stdin. The answer is a 32-bit length, and that many bytes.
// A trace is made in a copy of this process, so each starts from the same state, and ends with its window.
#pragma once

#include "Vlitesike.h"
#include "audit.h"
#include "gate.h"
#include "options.h"
#include "races.h"

#include <sys/wait.h>

class Toggles {
  public:
    explicit Toggles(VerilatedContext &context) {
        struct Watched {
            const char *variable, *signal;
        };
        static const Watched list[] = {
#include "watched.inc"
        };
        std::map<std::string, std::string> signal_of;
        for (const Watched &entry : list) {
            signal_of[entry.variable] = entry.signal;
        }
        std::map<std::string, std::map<uintptr_t, uint64_t>> masks;
        for (const auto &[name, variable] : visible(context)) {
            if (const auto found = signal_of.find(variable->name()); found != signal_of.end()) {
                const auto start = reinterpret_cast<uintptr_t>(variable->datap());
                for (uintptr_t at = start; at < start + variable->entSize(); at++) {
                    reinterpret_cast<uint8_t *>(&masks[found->second][at - at % 8])[at % 8] = 0xFF;
                }
            }
        }
        for (const auto &[signal, parts] : masks) {
            for (const auto &[at, mask] : parts) {
                words_.push_back({reinterpret_cast<const void *>(at), mask, 0, counts_.size()});
            }
            names += signal + " ";
            counts_.push_back(0);
        }
    }

    // Adds what has toggled since it was last called.
#ifdef __x86_64__
    __attribute__((target("popcnt")))
#endif
    void
    count(bool by_signal) {
        uint32_t total = 0;
        for (Word &word : words_) {
            uint64_t now;
            memcpy(&now, word.at, sizeof now);
            const unsigned toggled = __builtin_popcountll((now ^ word.before) & word.mask);
            word.before = now;
            total += toggled;
            if (by_signal) {
                counts_[word.signal] += toggled;
            }
        }
        counts_[0] += by_signal ? 0 : total;
    }

    void take(bool by_signal, std::vector<uint16_t> *samples) {
        for (size_t i = 0; i < (by_signal ? counts_.size() : 1); i++) {
            if (samples) {
                samples->push_back(std::min<uint32_t>(counts_[i], INT16_MAX));
            }
            counts_[i] = 0;
        }
    }

    std::string names;

  private:
    struct Word {
        const void *at;
        uint64_t mask, before;
        size_t signal;
    };

    std::vector<Word> words_;
    std::vector<uint32_t> counts_;
};

class Scope {
  public:
    Scope(VerilatedContext &context, Vlitesike &soc, GatedClocks &clocks, Noise &noise, Races &races,
          const Options &options)
        : soc_(soc), clocks_(clocks), noise_(noise), races_(races), options_(options), toggles_(context) {
        for (const auto &[name, variable] : visible(context)) {
            if (name.rfind("scope_", 0) == 0) {
                control_.push_back(static_cast<const uint16_t *>(variable->datap()));
            }
        }
    }

    void serve() {
        for (Request request; fread(&request, sizeof request, 1, stdin) == 1;) {
            std::string input(request.bytes, 0);
            if (fread(input.data(), 1, input.size(), stdin) != input.size()) {
                return;
            }
            if (request.kind == ADVANCE) {
                run(request, input);
                answer(toggles_.names.data(), toggles_.names.size());
            } else {
                in_a_copy(request, input);
            }
        }
    }

  private:
    enum Kind : uint32_t {
        ADVANCE, // runs this process itself until the firmware waits again, and names the signals
        TOTAL,   // a count for each cycle of the window
        SIGNALS, // a count for each signal in each
        CONTROL, // for each cycle up to the window's end: whether it is in the window, and then `control_`
    };

    // The window has the cycles in which the trigger pin, or else the timer, is on or was within `tail`
    // cycles: `length` of them at most, after the first `skip`.
    struct Request {
        uint32_t kind, timer, tail, skip, length, bytes;
    };

    static void answer(const void *data, uint32_t bytes) {
        if (fwrite(&bytes, sizeof bytes, 1, stdout) != 1 || fwrite(data, 1, bytes, stdout) != bytes ||
            fflush(stdout)) {
            throw system_failure("cannot write a trace");
        }
    }

    void in_a_copy(const Request &request, const std::string &input) {
        const pid_t copy = fork();
        if (copy == 0) {
            try {
                const std::vector<uint16_t> samples = run(request, input);
                answer(samples.data(), 2 * samples.size());
            } catch (const Failure &failure) {
                fprintf(stderr, "%s\n", failure.what());
                _exit(failure.status);
            }
            _exit(FINISHED);
        }
        int status = 0;
        if (copy < 0 || waitpid(copy, &status, 0) < 0) {
            throw system_failure("cannot copy the simulator");
        }
        if (status != 0) {
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : HOST_FAILED);
        }
    }

    // Until the window is full, or the firmware has read all of `input` and waits for more.
    std::vector<uint16_t> run(const Request &request, const std::string &input) {
        const bool by_signal = request.kind == SIGNALS, counting = by_signal || request.kind == TOTAL;
        const bool engine_slower = options_.ratio.engine < options_.ratio.system;
        const uint64_t end = request.kind == ADVANCE ? UINT64_MAX : uint64_t{request.skip} + request.length;
        const pid_t parent = getppid();
        std::vector<uint16_t> samples;
        std::string printed;
        uint64_t passed = 0, cycles = 0, open = 0; // cycles for which the window stays open
        size_t sent = 0;
        bool recording = false;
        for (unsigned polls = 0; passed < end && (polls < POLLS_BEFORE_IDLE || open > 0);) {
            soc_.rx_valid = soc_.rx_ready && sent < input.size();
            soc_.rx_data = soc_.rx_valid ? input[sent++] : 0;
            soc_.noise_bit = soc_.noise_enable && noise_.sample();
            for (Clocks::Edge rising{}; !rising.system && passed < end;) {
                rising = clocks_.drive();
                if (counting && recording && (rising.engine || engine_slower)) {
                    toggles_.count(by_signal);
                }
                if (!rising.engine) {
                    continue;
                }
                if (counting && recording) {
                    toggles_.take(by_signal, &samples);
                } else if (request.kind == CONTROL) {
                    log_control(recording, samples);
                }
                passed += open > 0;
                open = (request.timer ? soc_.timing : soc_.trigger) ? request.tail + 1 : open - (open > 0);
                const bool next = open > 0 && passed >= request.skip;
                if (counting && next && !recording) {
                    toggles_.count(by_signal);
                    toggles_.take(by_signal, nullptr);
                }
                recording = next;
            }
            races_.watch(soc_);
            if (soc_.tx_valid) {
                printed.erase(0, printed.size() >= 200).push_back(static_cast<char>(soc_.tx_data));
            }
            polls = soc_.tx_valid || soc_.rx_valid ? 0 : polls + soc_.starved;
            if (soc_.restart) {
                throw Failure(TRAPPED, "the firmware stopped, after printing: " + printed);
            }
            if (++cycles > options_.hang) {
                throw Failure(HUNG, "the firmware has not waited for input in " +
                                        std::to_string(options_.hang) + " cycles");
            }
            if (cycles % 8192 == 0 && (ending_signal || getppid() != parent)) {
                _exit(HOST_FAILED);
            }
        }
        if (const size_t at = printed.find("error: "); at != std::string::npos) {
            throw Failure(TRAPPED, "the firmware printed " + printed.substr(at));
        }
        return samples;
    }

    void log_control(bool recording, std::vector<uint16_t> &samples) const {
        samples.push_back(recording);
        for (const uint16_t *value : control_) {
            samples.push_back(*value);
        }
    }

    Vlitesike &soc_;
    GatedClocks &clocks_;
    Noise &noise_;
    Races &races_;
    const Options &options_;
    Toggles toggles_;
    std::vector<const uint16_t *> control_;
};
