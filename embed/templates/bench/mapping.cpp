// In place of linux/litesike_mapping.c: the registers, the buffer and the interrupt are those of board.h.
#include "../linux/litesike_linux.h"
#include "board.h"

namespace {
Board *board;
uint32_t window[1024]; // stands for the registers' addresses
} // namespace

const char *litesike_map(litesike_mapping *mapping, const char *) {
    board = new Board;
    board->memory.resize(LITESIKE_BUFFER_BYTES / 4);
    board->reset();
    *mapping = {window, board->memory.data(), Board::MEMORY_BASE, LITESIKE_BUFFER_BYTES, 0};
    return nullptr;
}

void litesike_unmap(const litesike_mapping *) {
    delete board;
}

uint32_t litesike_load(const volatile uint32_t *address) {
    return board->read(4 * static_cast<uint32_t>(address - window));
}

void litesike_store(volatile uint32_t *address, uint32_t word) {
    board->write(4 * static_cast<uint32_t>(address - window), word);
}

void litesike_await_interrupt(int) {
    board->await_interrupt();
}
