// Where a program's cycles go: those that it times, or if it times none, all from its start to its end.
#pragma once

#include "timeline.h"

#include <unordered_map>
#include <utility>

class Profile {
  public:
    // The program starts at the address `start`. `file` gets one JSON object, which bench/own.py reads.
    Profile(const Cpu &cpu, Timeline &timeline, File file, uint32_t start)
        : cpu_(cpu), timeline_(timeline), file_(std::move(file)), start_(start) {
        timeline.on_product = [this](const std::string &name) { kernels_[name].products += counting_; };
        timeline.on_call = [this](const Queued &call) { kernels_[call.name].runs += counting_ * call.runs; };
    }

    ~Profile() {
        fprintf(file_.get(), "{\"timed\": %s, \"dma\": %" PRIu64 ", \"spans\": [", timed_ ? "true" : "false",
                dma_);
        list(spans_, [&](uint64_t cycles) { fprintf(file_.get(), "%" PRIu64, cycles); });
        fputs("], \"kernels\": {", file_.get());
        list(kernels_, [&](const auto &each) {
            fprintf(file_.get(),
                    "\"%s\": {\"cycles\": %" PRIu64 ", \"runs\": %" PRIu64 ", \"products\": %" PRIu64 "}",
                    each.first.c_str(), each.second.cycles, each.second.runs, each.second.products);
        });
        fputs("}, \"addresses\": {", file_.get());
        list(addresses_, [&](const auto &each) {
            fprintf(file_.get(), "\"%s\": %" PRIu64, hex(each.first).c_str(), each.second);
        });
        fputs("}}\n", file_.get());
    }

    // Looks at one of the system's cycles. It is charged to a kernel, or else the DMA, or else an
    // instruction.
    void watch(bool engine_active, bool running) {
        const bool timing = std::exchange(was_running_, running) && running; // as the timer counts
        if (timing && !timed_) {
            timed_ = true;
            counting_ = false;
            dma_ = 0;
            spans_.clear();
            kernels_.clear();
            addresses_.clear();
        }
        const bool counted = std::exchange(counting_, timed_ ? timing : counting_ || cpu_.latest == start_);
        if (!counting_) {
            return;
        }
        spans_.resize(spans_.size() + !counted);
        spans_.back()++;
        if (timeline_.is_transferring() && !timeline_.is_calling()) {
            dma_++;
        } else if (engine_active && !timeline_.issuing.empty()) {
            kernels_[timeline_.issuing].cycles++;
        } else {
            addresses_[cpu_.latest]++;
        }
    }

  private:
    struct Kernel {
        uint64_t cycles = 0, runs = 0, products = 0;
    };

    template <typename Items, typename Print> void list(const Items &items, Print print) const {
        const char *before = "";
        for (const auto &item : items) {
            fputs(std::exchange(before, ", "), file_.get());
            print(item);
        }
    }

    const Cpu &cpu_;
    const Timeline &timeline_;
    const File file_;
    const uint32_t start_;
    bool was_running_ = false, timed_ = false, counting_ = false;
    uint64_t dma_ = 0;
    std::vector<uint64_t> spans_;
    std::map<std::string, Kernel> kernels_;
    std::unordered_map<uint32_t, uint64_t> addresses_;
};
