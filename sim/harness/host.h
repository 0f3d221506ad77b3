// The simulator's side of the host: stdin and stdout, random bits, and the parent's life.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <stdexcept>
#include <string>

enum Status { FINISHED = 0, HOST_FAILED = 1, BAD_USAGE = 2, TRAPPED = 3, HUNG = 4, RACED = 5 };

constexpr unsigned POLLS_BEFORE_IDLE = 4; // long enough for a posted store to have raised its trap

struct Failure : std::runtime_error {
    Failure(Status status, const std::string &cause) : std::runtime_error(cause), status(status) {}
    Status status;
};

inline Failure system_failure(const std::string &what) {
    return {HOST_FAILED, what + ": " + strerror(errno)};
}

inline std::string hex(uint32_t word) {
    char text[16];
    snprintf(text, sizeof text, "0x%08X", word);
    return text;
}

// Set by SIGINT and SIGTERM, so that the output files get finished.
inline volatile sig_atomic_t ending_signal = 0;

class Terminal {
  public:
    bool has_input() const {
        return next_ != end_;
    }
    bool ended() const {
        return ended_ && !has_input();
    }
    uint8_t take() {
        return input_[next_++];
    }

    void put(char c) {
        output_ += c;
        if (c == '\n') {
            last_line_ = line_.substr(0, line_.find('\r'));
            line_.clear();
        } else if (line_.size() < 200) {
            line_ += c;
        }
    }

    const std::string &last_line() const {
        return last_line_;
    }

    // Writes all output, and reads what input there is. With `wait`, sleeps a while if there is none.
    void exchange(bool wait) {
        flush();
        if (has_input() || ended_ || !ready(STDIN_FILENO, POLLIN, wait)) {
            return;
        }
        ssize_t count = read(STDIN_FILENO, input_, sizeof input_);
        next_ = 0;
        end_ = count > 0 ? count : 0;
        ended_ = count == 0 || (count < 0 && !try_again());
    }

    void flush() {
        check_parent();
        while (!output_.empty() && !ending_signal) {
            // Short writes to a ready file never block, so a reader that has stalled cannot hide the parent's
            // end.
            if (ready(STDOUT_FILENO, POLLOUT, true)) {
                ssize_t count = write(STDOUT_FILENO, output_.data(), std::min<size_t>(output_.size(), 512));
                if (count < 0 && !try_again()) {
                    throw system_failure("cannot write the console's output");
                }
                output_.erase(0, count > 0 ? count : 0);
            }
        }
    }

  private:
    static constexpr int NAP_MS = 250;

    static bool try_again() {
        return errno == EINTR || errno == EAGAIN;
    }

    void check_parent() const {
        if (getppid() != parent_) {
            _exit(HOST_FAILED);
        }
    }

    bool ready(int file, short event, bool wait) const {
        check_parent();
        pollfd request{file, event, 0};
        return poll(&request, 1, wait ? NAP_MS : 0) > 0;
    }

    const pid_t parent_ = getppid();
    uint8_t input_[4096];
    size_t next_ = 0, end_ = 0;
    bool ended_ = false;
    std::string output_, line_, last_line_;
};

// Stands where a board has its ring oscillators.
class Noise {
  public:
    explicit Noise(const std::string &kind) : stuck_(kind == "stuck"), biased_(kind == "biased") {
        if (!stuck_ && !biased_ && kind != "host") {
            throw Failure(BAD_USAGE, "--noise is host, stuck or biased, not " + kind);
        }
    }

    // The biased source gives a zero in 17 samples: never a long run, but far too many ones.
    bool sample() {
        return stuck_ || (biased_ ? ++count_ % 17 != 0 : device_() & 1);
    }

  private:
    const bool stuck_, biased_;
    unsigned count_ = 0;
    std::random_device device_{"/dev/urandom"};
};
