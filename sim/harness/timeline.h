// When each of the engine's commands ran, and what the CPU waited for.
//
// races.h tells it what is queued, and the engine's counts of finished commands tell it how far each queue
// is.
#pragma once

#include "cpu.h"

#include <deque>

struct Queued {
    std::string name;
    unsigned runs = 0;   // of a call; or the slots of a transfer. A WAIT has none,
    unsigned other = 0;  // but waits until this queue
    uint16_t ticket = 0; // has finished so many
};

class Timeline {
  public:
    // `file` gets the Trace Event format, and may be null. Times are in picoseconds.
    Timeline(VerilatedContext &context, File file, uint64_t engine_period)
        : file_(std::move(file)), issue_time_(2 * engine_period), op_(variable<uint16_t>(context, "scope_0")),
          issuer_(variable<uint16_t>(context, "scope_4")), lanes_(variable<uint16_t>(context, "scope_6")),
          moving_(variable<uint16_t>(context, "progress_moving")) {
        write("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n{\"ph\": \"M\", \"pid\": 1, "
              "\"name\": \"process_name\", \"args\": {\"name\": \"LiteSIKE\"}}");
        for (unsigned row = 0; row <= TIMER; row++) {
            if (row < engine::QUEUES || row >= TRANSFERS) {
                begin_event("M", row, "thread_name");
                write("\"args\": {\"name\": \"" + name_of(row) + "\"}}");
            }
            if (row <= TRANSFERS) {
                rows_[row].finished = &variable<uint16_t>(context, "progress_finished" + std::to_string(row));
            }
        }
    }

    ~Timeline() {
        write("\n]}\n");
    }

    void queue(unsigned number, const Queued &command) {
        Row &row = rows_[number];
        row.done = row.commands.empty() ? *row.finished : row.done;
        row.commands.push_back({command, now_});
    }

    void cpu_waits(bool for_all) {
        cpu_waits_ = {for_all ? "waits for the engine" : "waits for transfers", now_, for_all};
    }

    void wipe() {
        for (Row &row : rows_) {
            row.commands.clear();
            row.began.reset();
        }
        issuing = "wiping";
    }

    // Looks at one of the engine's cycles.
    void watch_engine(uint64_t now) {
        now_ = now;
        for (unsigned number = 0; number <= TRANSFERS; number++) {
            while (!rows_[number].commands.empty() && ends(number, rows_[number])) {
                rows_[number].commands.pop_front();
            }
        }
        if (lanes_ != 0 && on_product) {
            on_product(multiplying_);
        }
    }

    // And at one of the system's.
    void watch_system(uint64_t now, bool engine_active, bool timing) {
        now_ = now;
        if (cpu_waits_ && !is_transferring() && !(cpu_waits_->for_all && (engine_active || is_calling()))) {
            span(CPU, "wait", cpu_waits_->name, cpu_waits_->since, now);
            cpu_waits_.reset();
        }
        if (timed_since_ && !timing) {
            span(TIMER, "timer", "timed", *timed_since_, now);
        }
        timed_since_ = timing ? std::optional(timed_since_.value_or(now)) : std::nullopt;
    }

    bool is_calling() const {
        return std::any_of(rows_, rows_ + TRANSFERS, [](const Row &row) { return row.began.has_value(); });
    }

    bool is_transferring() const {
        return !rows_[TRANSFERS].commands.empty();
    }

    std::string issuing; // the kernel that issued an instruction last
    std::function<void(const Queued &)> on_call;
    std::function<void(const std::string &)> on_product;

  private:
    enum { CPU = TRANSFERS + 1, TIMER };

    struct Row {
        std::deque<std::pair<Queued, uint64_t>> commands; // with the time at which each was queued
        const uint16_t *finished;
        uint16_t done = 0;
        std::optional<uint64_t> began;
        uint64_t free_since = 0;
    };

    struct Waiting {
        const char *name;
        uint64_t since;
        bool for_all;
    };

    static std::string name_of(unsigned row) {
        return row < TRANSFERS    ? "queue " + queue_numbers(row)
               : row == TRANSFERS ? "transfers"
               : row == CPU       ? "CPU"
                                  : "timer";
    }

    // Follows the queue's first command. A call lasts until its last instruction has issued.
    bool ends(unsigned number, Row &row) {
        const auto &[command, queued] = row.commands.front();
        if (command.runs == 0) {
            if (static_cast<int16_t>(*rows_[command.other].finished - command.ticket) < 0) {
                return false;
            }
            const uint64_t since = std::max(queued, row.free_since);
            row.free_since = std::max(since, now_);
            span(number, "wait", "waits for " + name_of(command.other), since, row.free_since, "ticket",
                 command.ticket);
            return true;
        }
        const bool is_call = number != TRANSFERS,
                   is_op = op_ < std::size(engine::OPERANDS) && engine::OPERANDS[op_];
        if (is_call ? is_op && issuer_ == number && now_ >= row.free_since : moving_) {
            row.began = row.began.value_or(std::max(now_, row.free_since));
            issuing = is_call ? command.name : issuing;
            multiplying_ = is_call && engine::PRODUCT_OPS >> op_ & 1 ? command.name : multiplying_;
        }
        if (*row.finished != static_cast<uint16_t>(row.done + 1)) {
            return false;
        }
        row.done++;
        row.free_since = now_ + is_call * (issue_time_ - 2); // the period is rounded
        span(number, is_call ? "call" : "transfer", command.name, row.began.value_or(now_), row.free_since,
             is_call ? "runs" : "count", command.runs);
        row.began.reset();
        if (is_call && on_call) {
            on_call(command);
        }
        return true;
    }

    void write(const std::string &text) const {
        if (file_) {
            fputs(text.c_str(), file_.get());
        }
    }

    void begin_event(const std::string &phase, unsigned row, const std::string &name) const {
        write(",\n{\"ph\": \"" + phase + "\", \"pid\": 1, \"tid\": " + std::to_string(row + 1) +
              ", \"name\": \"" + name + "\", ");
    }

    // In whole nanoseconds, as a viewer has them, so that rounding cannot make neighbours overlap.
    void span(unsigned row, const char *kind, const std::string &name, uint64_t begin, uint64_t end,
              const char *key = nullptr, unsigned value = 0) const {
        if (file_) {
            begin_event("X", row, name);
            fprintf(file_.get(), "\"cat\": \"%s\", \"ts\": %.3f, \"dur\": %.3f", kind,
                    static_cast<double>(begin / 1000) / 1000,
                    static_cast<double>(end / 1000 - begin / 1000) / 1000);
            write(key ? std::string(", \"args\": {\"") + key + "\": " + std::to_string(value) + "}}" : "}");
        }
    }

    const File file_;
    const uint64_t issue_time_;
    const uint16_t &op_, &issuer_, &lanes_, &moving_;
    Row rows_[TRANSFERS + 1];
    uint64_t now_ = 0;
    std::string multiplying_;
    std::optional<Waiting> cpu_waits_;
    std::optional<uint64_t> timed_since_;
};
