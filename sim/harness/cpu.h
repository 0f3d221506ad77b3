// The CPU and its memory, as they look from the last stage of its pipeline. Nothing here changes them.
#pragma once

#include "audit.h"
#include "order.h"

#include <optional>

template <typename Value> const Value &variable(VerilatedContext &context, const std::string &name) {
    return *static_cast<const Value *>(visible(context).at(name)->datap());
}

class Ram {
  public:
    explicit Ram(VerilatedContext &context) {
        const auto all = visible(context);
        for (size_t bank = 0; all.count("main_ram" + std::to_string(bank)); bank++) {
            banks_.push_back(all.at("main_ram" + std::to_string(bank)));
            size_ += banks_.back()->totalSize();
        }
    }

    bool has(uint32_t address) const {
        return offset_of(address) < size_;
    }

    // The word that holds an address which it `has`.
    uint32_t word(uint32_t address) const {
        size_t offset = offset_of(address), bank = 0;
        while (offset >= banks_[bank]->totalSize()) {
            offset -= banks_[bank++]->totalSize();
        }
        return static_cast<const uint32_t *>(banks_[bank]->datap())[offset / 4];
    }

    static uint32_t offset_of(uint32_t address) {
        return (address & ~engine::UNCACHED) - engine::RAM_BASE;
    }

  private:
    std::vector<const VerilatedVar *> banks_;
    size_t size_ = 0;
};

// While `valid`, every instruction before the one at `pc` has had its effect, and that one has not.
class Cpu {
  public:
    explicit Cpu(VerilatedContext &context)
        : valid(variable<uint8_t>(context, "lastStageIsValid")),
          leaving(variable<uint8_t>(context, "lastStageIsFiring")),
          pc(variable<uint32_t>(context, "lastStagePc")),
          trap_pc(variable<uint32_t>(context, "CsrPlugin_mepc")),
          registers(&variable<uint32_t>(context, "RegFilePlugin_regFile")), ram_(context),
          trap_vector_(variable<uint32_t>(context, "CsrPlugin_mtvec_base")),
          accesses_(variable<uint8_t>(context, "memory_to_writeBack_MEMORY_ENABLE")),
          address_(variable<uint32_t>(context, "memory_to_writeBack_REGFILE_WRITE_DATA")),
          posted_{{context, "dataCache_1_io_mem_cmd_s2mPipe_"}, {context, "dataCache_1_io_mem_cmd_"}} {}

    // Looks at one cycle. The bus reports a stray access only much later, so its instruction is noted here.
    void watch() {
        if (!valid) {
            return;
        }
        if (!ram_.has(is_trapping() ? trap_pc : pc)) { // what cannot be decoded never gets this far
            strayed = strayed.value_or(latest);
            return;
        }
        latest = pc;
        if (accesses_ && address_ < engine::PERIPHERALS && !ram_.has(address_)) {
            strayed = strayed.value_or(pc);
        }
    }

    bool is_trapping() const {
        return valid && pc == 4 * trap_vector_;
    }

    // With the stores that are still on their way.
    std::optional<uint8_t> byte(uint32_t address) const {
        if (!ram_.has(address)) {
            return std::nullopt;
        }
        uint32_t word = ram_.word(address);
        for (const Posted &store : posted_) {
            const bool hits = Ram::offset_of(store.address) / 4 == Ram::offset_of(address) / 4;
            word = store.valid && store.writes && hits && store.mask >> address % 4 & 1 ? store.data : word;
        }
        return word >> address % 4 * 8;
    }

    const uint8_t &valid, &leaving;
    const uint32_t &pc, &trap_pc, *registers;
    uint32_t latest = 0;             // the last `pc` that was valid, and in RAM
    std::optional<uint32_t> strayed; // the first instruction that reached or jumped outside the memory map

  private:
    struct Posted {
        Posted(VerilatedContext &context, const std::string &stage)
            : valid(variable<uint8_t>(context, stage + "rValid")),
              writes(variable<uint8_t>(context, stage + "rData_wr")),
              mask(variable<uint8_t>(context, stage + "rData_mask")),
              address(variable<uint32_t>(context, stage + "rData_address")),
              data(variable<uint32_t>(context, stage + "rData_data")) {}

        const uint8_t &valid, &writes, &mask;
        const uint32_t &address, &data;
    };

    const Ram ram_;
    const uint32_t &trap_vector_;
    const uint8_t &accesses_;
    const uint32_t &address_;
    const Posted posted_[2]; // the older first
};

// The function, file and line of an address, each after a line's end. `command` gives them for one operand.
inline std::string located(const std::string &command, uint32_t address) {
    const std::string line = command + " " + hex(address);
    const File output(command.empty() ? nullptr : popen(line.c_str(), "r"), pclose);
    std::string text;
    for (char part[4096]; output && fgets(part, sizeof part, output.get()) && part[0] != '?';) {
        text += (text.empty() ? "\n  in " : "\n ") + std::string(part, strcspn(part, "\n"));
    }
    return text;
}
