// Stops the whole SoC between two instructions, for sim/gdb.py to look at.
//
// At each stop it sends the line "SIGNAL", and then answers each of these lines with one of hex:
//   registers               x0 to x31, and pc
//   memory ADDRESS LENGTH   as much of it as is RAM
//   slot NUMBER             its words; nothing if there is no such slot
// The line "run STEPS ADDRESS..." goes on for one instruction if STEPS is 1, or else to one of those
// addresses. The line "stop" stops it meanwhile.
#pragma once

#include "cpu.h"

#include <set>
#include <sstream>

class Debugger {
  public:
    Debugger(VerilatedContext &context, const Cpu &cpu, Terminal &terminal, int descriptor)
        : cpu_(cpu), terminal_(terminal), descriptor_(descriptor) {
        for (const char *const *name = engine::SLOT_WORDS; *name != nullptr; name++) {
            slot_words_.push_back(visible(context).at(*name));
        }
    }

    // Looks at one cycle. An instruction that misses the cache comes to the last stage twice.
    void watch() {
        if (cpu_.valid && moved_) {
            if (cpu_.strayed && !told_of_stray_) {
                told_of_stray_ = true;
                stop(SIGSEGV, *cpu_.strayed);
            } else if (cpu_.is_trapping() && !told_of_stray_) {
                stop(SIGILL, cpu_.trap_pc);
            } else if (wanted_ != 0 || breakpoints_.count(cpu_.pc)) {
                stop(wanted_ != 0 ? wanted_ : SIGTRAP, cpu_.pc);
            }
        }
        moved_ |= cpu_.leaving;
    }

    // Whether it is to stop at the next instruction.
    bool is_wanted() {
        pollfd request{descriptor_, POLLIN, 0};
        if (wanted_ == 0 && poll(&request, 1, 0) > 0) {
            wanted_ = SIGINT;
        }
        return wanted_ != 0;
    }

    void stop(int signal, uint32_t pc) {
        terminal_.flush();
        send(std::to_string(signal));
        for (;;) {
            std::istringstream line(receive());
            std::string verb;
            uint32_t first = 0, second = 0;
            line >> verb >> first;
            if (verb == "run") {
                wanted_ = first != 0 ? SIGTRAP : 0;
                moved_ = false;
                for (breakpoints_.clear(); line >> second;) {
                    breakpoints_.insert(second);
                }
                return;
            }
            line >> second;
            if (verb != "stop") {
                send(verb == "registers" ? registers(pc)
                     : verb == "slot"    ? slot(first)
                                         : memory(first, second));
            }
        }
    }

  private:
    static std::string in_hex(uint32_t value, unsigned bytes = 4) {
        std::string text;
        for (; bytes-- > 0; value >>= 8) {
            text += {"0123456789abcdef"[value >> 4 & 15], "0123456789abcdef"[value & 15]};
        }
        return text;
    }

    std::string registers(uint32_t pc) const {
        std::string text = in_hex(0);
        for (unsigned number = 1; number < 32; number++) {
            text += in_hex(cpu_.registers[number]);
        }
        return text + in_hex(pc);
    }

    std::string memory(uint32_t address, uint32_t length) const {
        std::string text;
        for (; length-- > 0 && cpu_.byte(address); address++) {
            text += in_hex(*cpu_.byte(address), 1);
        }
        return text;
    }

    std::string slot(uint32_t number) const {
        std::string text;
        for (size_t i = 0; number < engine::SLOTS && i < slot_words_.size(); i++) {
            uint32_t word = 0;
            const size_t size = slot_words_[i]->entSize();
            memcpy(&word, static_cast<const char *>(slot_words_[i]->datap()) + number * size, size);
            text += in_hex(word);
        }
        return text;
    }

    void send(const std::string &line) const {
        dprintf(descriptor_, "%s\n", line.c_str());
    }

    std::string receive() const {
        std::string line;
        for (char c; line.empty() || line.back() != '\n';) {
            pollfd request{descriptor_, POLLIN, 0}; // which a signal ends, unlike a read
            if (ending_signal || poll(&request, 1, -1) < 0 || read(descriptor_, &c, 1) != 1) {
                throw Failure(FINISHED, "");
            }
            line += c;
        }
        return line;
    }

    const Cpu &cpu_;
    Terminal &terminal_;
    const int descriptor_;
    std::vector<const VerilatedVar *> slot_words_;
    std::set<uint32_t> breakpoints_;
    int wanted_ = SIGTRAP; // the signal of a stop that is due
    bool moved_ = true, told_of_stray_ = false;
};
