// The simulator's command line.
#pragma once

#include "clocks.h"
#include "host.h"

#include <cstdlib>

constexpr char USAGE[] = R"(usage: litesike MEMORY_FOLDER [OPTION...]
Runs the SoC with its UART on stdin and stdout. SIGUSR1 presses the reset button.
  --noise KIND      the entropy source: host, or a broken one: stuck, biased
  --beat E:S        the engine has E cycles while the system has S; S is 48 to 1024, and E within 16 times it
  --phase DEGREES   the engine's clock starts that much of its cycle late
  --mhz MHZ         the system's clock, for a waveform's times (default 100)
  --waveform FILE   write a VCD file (in a build with tracing)
  --window          ... only while the trigger pin is high
  --hang CYCLES     give up after this long without console input or output (default 50000000)
  --timeout MS      give up after this many milliseconds of real time without them
  --survive-traps   restart after a trap, as a board does
  --reset-at CYCLE  press the reset button then
  --audit FILE      write digests of the instruction and address traces
  --snapshot FILE   write every memory's contents at the end
  --timeline FILE   write when each of the engine's commands ran, in the Trace Event format
  --profile FILE    write where the cycles went, as profile.h describes
  --main ADDRESS    ... from when the CPU gets there, if the firmware times nothing
  --exit ADDRESS    end when the CPU gets there with a0 = 0
  --locate COMMAND  a shell's command that gives the source line of the address after it
  --debug FD        serve a debugger on that file descriptor, as debugger.h describes
  --no-skip         clock the engine and the peripherals even while they are at rest
  --counts          at the end, say on stderr how many of their cycles were skipped
  --force           overwrite files that exist
  --scope           serve power traces on stdin and stdout, as power.h describes)";

struct Options {
    std::string memory, noise = "host", waveform, audit, snapshot, timeline, profile, locate;
    bool window = false, survive_traps = false, scope = false, force = false, skip = true, counts = false;
    uint64_t hang = 50'000'000, timeout_ms = 0, reset_at = 0, mhz = 100, main = 0, exit = 0, debug = 0;
    Ratio ratio{48, 48};

    Options(int count, char **arguments) {
        for (int i = 1; i < count; i++) {
            const std::string name = arguments[i];
            auto value = [&]() -> std::string {
                if (++i == count) {
                    throw Failure(BAD_USAGE, name + " needs a value");
                }
                return arguments[i];
            };
            if (name == "--noise") {
                noise = value();
            } else if (name == "--beat") {
                set_beat(value());
            } else if (name == "--phase") {
                ratio.phase = within(value(), 0, 359);
            } else if (name == "--mhz") {
                mhz = within(value(), 1, 1000);
            } else if (name == "--waveform") {
                waveform = value();
            } else if (name == "--window") {
                window = true;
            } else if (name == "--force") {
                force = true;
            } else if (name == "--no-skip") {
                skip = false;
            } else if (name == "--counts") {
                counts = true;
            } else if (name == "--scope") {
                scope = true;
            } else if (name == "--hang") {
                hang = cycles(value());
            } else if (name == "--timeout") {
                timeout_ms = within(value(), 1, 1'000'000'000);
            } else if (name == "--survive-traps") {
                survive_traps = true;
            } else if (name == "--reset-at") {
                reset_at = cycles(value());
            } else if (name == "--audit") {
                audit = value();
            } else if (name == "--snapshot") {
                snapshot = value();
            } else if (name == "--timeline") {
                timeline = value();
            } else if (name == "--profile") {
                profile = value();
            } else if (name == "--main") {
                main = within(value(), 1, UINT32_MAX);
            } else if (name == "--exit") {
                exit = within(value(), 1, UINT32_MAX);
            } else if (name == "--locate") {
                locate = value();
            } else if (name == "--debug") {
                debug = within(value(), 3, INT32_MAX);
            } else if (name[0] != '-' && memory.empty()) {
                memory = name;
            } else {
                throw Failure(name == "--help" ? FINISHED : BAD_USAGE, USAGE);
            }
        }
        if (memory.empty()) {
            throw Failure(BAD_USAGE, USAGE);
        }
    }

  private:
    void set_beat(const std::string &text) {
        const size_t colon = text.find(':');
        if (colon == std::string::npos) {
            throw Failure(BAD_USAGE, "--beat needs two numbers, such as 55:50, not " + text);
        }
        ratio.system = within(text.substr(colon + 1), 48, 1024);
        ratio.engine = within(text.substr(0, colon), (ratio.system + 15) / 16, 16 * ratio.system);
    }

    static uint64_t within(const std::string &text, uint64_t least, uint64_t most) {
        const uint64_t number = strtoull(text.c_str(), nullptr, 10);
        if (text != std::to_string(number) || number < least || number > most) {
            throw Failure(BAD_USAGE, text + " is not a whole number from " + std::to_string(least) + " to " +
                                         std::to_string(most));
        }
        return number;
    }

    static uint64_t cycles(const std::string &text) {
        if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
            throw Failure(BAD_USAGE, text + " is not a number of cycles");
        }
        return strtoull(text.c_str(), nullptr, 10);
    }
};
