// Drives the board's top level by its pins alone: `board CYCLES_PER_BIT jitter|dead ENGINE_CYCLES
// SYSTEM_CYCLES QUIET_CYCLES`.
//
// Once the board has spoken, stdin goes to the UART's receive pin with no gap between bytes and no flow
// control. Two bytes are not sent: PAUSE waits for quiet, and RESET then presses the button. The transmit pin
// is decoded to stdout. At the end, stderr gets the number of cycles that each LED was lit.
#include "Vboard.h"
#include "clocks.h"

#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

namespace {

constexpr long LONGEST_RUN = 200000000;
constexpr int STOP_BIT = 9;
constexpr int RESET = 0, PAUSE = 1;

bool dead;
long quiet_cycles; // with nothing sent and the busy LED dark
std::mt19937_64 noise{std::random_device{}()};

class Board {
  public:
    Board(double cycles_per_bit, Ratio ratio) : clocks(ratio, false), cycles_per_bit(cycles_per_bit) {
        top.serial_rx = 1;
        top.eval();
    }

    void reset() {
        top.cpu_reset = 0;
        run(100);
        top.cpu_reset = 1;
        for (long before = received; received == before;)
            run(1);
    }

    void send(int byte) {
        int frame = 1 << STOP_BIT | byte << 1;
        long start = cycle;
        for (int bit = 0; bit <= STOP_BIT; bit++) {
            top.serial_rx = frame >> bit & 1;
            run(start + long((bit + 1) * cycles_per_bit) - cycle);
        }
    }

    void wait_for_quiet() {
        for (last_active = cycle; cycle - last_active < quiet_cycles;)
            run(1);
    }

    void summarise() const {
        std::fprintf(stderr, "cycles %ld alive %ld busy %ld error %ld\n", cycle, alive, busy, error);
    }

  private:
    void run(long cycles) {
        for (long end = cycle + cycles; cycle < end; cycle++) {
            if (cycle > LONGEST_RUN)
                fail("the board never fell quiet");
            while (!clocks.drive(top, top.clk100, top.engine_clock).system) {
            }
            alive += top.user_led0;
            busy += top.user_led1;
            error += top.user_led2;
            if (top.user_led1 || !top.serial_tx)
                last_active = cycle;
            listen();
        }
    }

    // Samples each bit in its middle, counting from the start bit's edge.
    void listen() {
        if (next_bit < 0) {
            if (was_high && !top.serial_tx) {
                frame_start = cycle;
                next_bit = 0;
                frame = 0;
            }
        } else if (cycle - frame_start >= (next_bit + 0.5) * cycles_per_bit) {
            frame |= top.serial_tx << next_bit;
            if (next_bit++ == STOP_BIT) {
                if (frame & 1 || !top.serial_tx)
                    fail("framing error on the transmit pin");
                std::putchar(frame >> 1 & 0xFF);
                received++;
                next_bit = -1;
            }
        }
        was_high = top.serial_tx;
    }

    [[noreturn]] static void fail(const char *cause) {
        std::fprintf(stderr, "%s\n", cause);
        std::exit(1);
    }

    Vboard top;
    Clocks clocks;
    double cycles_per_bit;
    long cycle = 0, last_active = 0, frame_start = 0, received = 0, alive = 0, busy = 0, error = 0;
    int next_bit = -1, frame = 0;
    bool was_high = false;
};

} // namespace

// Whether a gate of a ring switches on this clock.
extern "C" unsigned char jitter() {
    return !dead && noise() & 1;
}

int main(int, char **argv) {
    dead = std::string(argv[2]) == "dead";
    quiet_cycles = std::stol(argv[5]);
    Board board(std::atof(argv[1]), {std::stoul(argv[3]), std::stoul(argv[4])});
    board.reset();
    for (int byte; (byte = std::getchar()) != EOF;) {
        if (byte == RESET || byte == PAUSE)
            board.wait_for_quiet();
        else
            board.send(byte);
        if (byte == RESET)
            board.reset();
    }
    board.wait_for_quiet();
    board.summarise();
}
