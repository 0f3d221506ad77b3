// A host for the driver: the four functions of litesike.h, on the board of board.h.
// The DMA sees only what has been shared, and the driver only what has been invalidated, as with a cache.
//
// build/bench [ENGINE_MHZ] [--latency CYCLES]
// With --latency the memory answers each address after that long, in place of stalling, and SIKE is timed.
#include "../driver/engine.h"
#include "../driver/litesike_calls.h"
#include "../driver/litesike_registers.h"
#include "board.h"
#if HAS_SCHEME
#include "../driver/sike.h"
#endif

#include <cstring>
#include <map>
#include <string>

namespace {

Board *board;
std::map<std::pair<const void *, size_t>, size_t> places; // in its memory, of what has been shared

using Values = std::vector<std::vector<uint32_t>>;
struct Case {
    size_t kernel;
    Values inputs, outputs;
};
const std::vector<Case> CASES = {
#include "cases.h"
};

void require(bool sound, const std::string &fault) {
    if (!sound) {
        std::printf("FAIL: %s\n", fault.c_str());
        std::exit(1);
    }
}

void require_no(const char *fault) {
    require(fault == nullptr, fault ? fault : "");
}

void show(const char *name, const uint8_t *bytes, size_t length) {
    std::printf("%s = ", name);
    for (size_t i = 0; i < length; i++) {
        std::printf("%02X", bytes[i]);
    }
    std::puts("");
}

void check_refusals() {
    constexpr uint32_t OFFSET = CSR_ENGINE_ADDRESS_ADDR, WORD = 0x12345678;
    board->write(OFFSET, WORD);
    require(board->access(OFFSET, true, 0, 0b0001).refused, "a write of one byte was taken");
    require(!board->access(OFFSET, true, 0, 0).refused, "a write of no byte was refused");
    require(board->access(CSR_ENGINE_STATUS_ADDR, true, 0).refused, "a read-only register took a write");
    for (uint32_t offset = 0; offset < 4096; offset += 4) {
        if (std::find(std::begin(OFFSETS), std::end(OFFSETS), offset) == std::end(OFFSETS)) {
            require(board->access(offset, true, ~0U).refused && board->access(offset, false, 0).refused,
                    "there is no register at offset " + std::to_string(offset) + ", and no bus error");
        }
    }
    require(board->read(OFFSET) == WORD && !board->core.error, "a refused write changed something");
}

void check_interrupt() {
    engine_drain();
    require(!board->core.irq, "irq is high, though no cause is enabled");
    board->write(CSR_ENGINE_LIST_START_ADDR, 2); // which is not a word's address
    board->write(CSR_INTERRUPT_ENABLE_ADDR, LITESIKE_FAULT);
    board->await_interrupt();
    require(litesike_acknowledge() & LITESIKE_FAULT && !board->core.irq, "a fault's interrupt is wrong");
    board->reset();
    litesike_interrupt_when_idle();
    board->await_interrupt();
    require(!board->core.busy && !(litesike_acknowledge() & LITESIKE_FAULT), "irq rose before a reset's end");
}

std::vector<uint32_t> joined(const Values &values, size_t words) {
    std::vector<uint32_t> all;
    for (std::vector<uint32_t> value : values) {
        value.resize(words);
        all.insert(all.end(), value.begin(), value.end());
    }
    return all;
}

void check_kernels() {
    for (size_t number = 0; number < CASES.size(); number++) {
        const Case &each = CASES[number];
        const litesike_callable *kernel = litesike_callables[each.kernel];
        std::vector<uint32_t> outputs(each.outputs.size() * kernel->words);
        require_no(kernel->call(kernel, outputs.data(), joined(each.inputs, kernel->words).data()));
        require(outputs == joined(each.outputs, kernel->words),
                std::string(kernel->name) + " differs from its model, at line " + std::to_string(number + 1) +
                    " of bench/cases.h");
        if (number + 1 == CASES.size() || CASES[number + 1].kernel != each.kernel) {
            std::printf("%s agrees with its model\n", kernel->name);
        }
    }
}

// As `litesike bench` counts: encapsulation and decapsulation, without validation.
void time_scheme() {
#if HAS_SCHEME
    uint8_t pk[SIKE_MAX_PK_BYTES], sk[SIKE_MAX_SK_BYTES], ct[SIKE_MAX_CT_BYTES], ss[2][SIKE_MAX_SS_BYTES];
    const uint8_t drawn[SIKE_MAX_SK_BYTES] = {1};
    require_no(sike_keygen(sike_sets, pk, sk, drawn, drawn));
    const uint64_t before = board->cycles;
    require_no(sike_encaps_unvalidated(sike_sets, ct, ss[0], pk, drawn));
    require_no(sike_decaps_unvalidated(sike_sets, ss[1], ct, sk));
    require(std::memcmp(ss[0], ss[1], sike_sets->ss_bytes) == 0, "the timed exchange gave two secrets");
    std::printf("%s takes %s cycles\n", sike_sets->name, std::to_string(board->cycles - before).c_str());
#endif
}

bool read_options(int count, char **words) {
    for (int i = 1; i < count; i++) {
        const bool is_latency = std::strcmp(words[i], "--latency") == 0 && i + 1 < count;
        char *end = nullptr;
        const double value = std::strtod(words[i += is_latency], &end);
        const double least = is_latency ? 0 : BUS_KHZ / 16e3, most = is_latency ? 10000 : BUS_KHZ * 16e-3;
        if (end == words[i] || *end != 0 || !(least <= value && value <= most)) {
            return false;
        }
        if (is_latency) {
            board->latency = static_cast<int>(value);
        } else {
            board->engine_khz = static_cast<uint64_t>(1000 * value);
        }
    }
    return true;
}

} // namespace

uint32_t litesike_read(uint32_t offset) {
    return board->read(offset);
}

void litesike_write(uint32_t offset, uint32_t word) {
    board->write(offset, word);
}

uint32_t litesike_share(const void *data, size_t bytes) {
    std::vector<uint32_t> &memory = board->memory;
    const auto place = places.emplace(std::make_pair(data, bytes), memory.size());
    if (place.second) {
        memory.resize(memory.size() + bytes / 4);
    }
    std::memcpy(memory.data() + place.first->second, data, bytes);
    return Board::MEMORY_BASE + 4 * static_cast<uint32_t>(place.first->second);
}

void litesike_invalidate(void *data, size_t bytes) {
    std::memcpy(data, board->memory.data() + places.at({data, bytes}), bytes);
}

int main(int count, char **words) {
    Board ours;
    board = &ours;
    if (!read_options(count, words)) {
        std::fprintf(stderr,
                     "usage: bench [ENGINE_MHZ] [--latency CYCLES], with the engine within 16 times the "
                     "bus's %u MHz\n",
                     BUS_KHZ / 1000);
        return 2;
    }
    board->reset();
    check_refusals();
    check_interrupt();
    litesike_sleep_with([] { board->await_interrupt(); });
    require_no(litesike_selftest(show));
    if (board->latency >= 0) {
        time_scheme();
    }
    check_kernels();
    std::printf("PASS, in %s simulated cycles of the bus\n", std::to_string(board->cycles).c_str());
}
