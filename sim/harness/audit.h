// Evidence about the design, read from inside it: digests of its traces, and the contents of its memories.
#pragma once

#include "clocks.h"
#include "host.h"

#include <verilated.h>
#include <verilated_syms.h>

#include <fcntl.h>
#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>
#include <map>
#include <memory>
#include <vector>

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

// These files hold secrets, so only their owner may read them. Pipes and devices are written into as they
// are.
inline File create(const std::string &path, bool force) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    File file(descriptor < 0 ? nullptr : fdopen(descriptor, "w"), fclose);
    struct stat status;
    if (!file || fstat(descriptor, &status)) {
        throw system_failure("cannot write " + path);
    }
    if (S_ISREG(status.st_mode)) {
        if (status.st_size && !force) {
            throw Failure(HOST_FAILED, path + " exists; give --force to overwrite it");
        }
        fchmod(descriptor, S_IRUSR | S_IWUSR); // which fails where a file system has no modes
        if (ftruncate(descriptor, 0)) {
            throw system_failure("cannot write " + path);
        }
    }
    return file;
}

// The variables that visible.vlt makes public, by name; a second of one name has its path too.
inline std::map<std::string, const VerilatedVar *> visible(VerilatedContext &context) {
    std::map<std::string, const VerilatedVar *> found;
    for (const auto &[path, scope] : *context.scopeNameMap()) {
        if (scope->varsp()) {
            for (const auto &[name, variable] : *scope->varsp()) {
                found[found.count(name) ? std::string(path) + "." + name : name] = &variable;
            }
        }
    }
    return found;
}

// A line for each memory and each of Keccak's lanes: its name, the bytes in a word, and its bytes in hex.
inline void write_snapshot(VerilatedContext &context, FILE *file) {
    for (const auto &[name, variable] : visible(context)) {
        if (variable->udims() || name.rfind("keccak_lane_", 0) == 0) {
            fprintf(file, "%s %u ", name.c_str(), variable->entSize());
            for (size_t i = 0; i < variable->totalSize(); i++) {
                fprintf(file, "%02x", static_cast<const uint8_t *>(variable->datap())[i]);
            }
            fputc('\n', file);
        }
    }
}

// Hashes each probe on every cycle of its clock, so two digests agree only if the values and their times do.
// Writes a JSON line for each timed operation, and a last one for the whole run.
class Audit {
  public:
    Audit(VerilatedContext &context, File file) : file_(std::move(file)) {
        const auto all = visible(context);
        probes_.push_back({"cpu_pc", all.at("lastStagePc"), all.at("lastStageIsValid")});
        probes_.push_back({"cpu_address", all.at("dataCache_1_io_cpu_memory_address"),
                           all.at("dataCache_1_io_cpu_memory_isValid")});
        const std::string prefix = "probe_";
        for (const auto &[name, variable] : all) {
            if (name.rfind(prefix, 0) == 0) {
                probes_.push_back(
                    {name.substr(prefix.size()), variable, nullptr, name.rfind(prefix + "engine_", 0) == 0});
            }
        }
        operation_ = run_ = Span(probes_.size());
    }

    ~Audit() {
        report("run", run_);
    }

    void sample(Clocks::Edge rising, bool timing, bool trigger) {
        add_to(run_, rising, trigger);
        if (timing) {
            add_to(operation_, rising, trigger);
        } else if (operation_.cycles) {
            report("operation", operation_);
            operation_ = Span(probes_.size());
        }
    }

  private:
    struct Probe {
        std::string name;
        const VerilatedVar *value, *valid;
        bool on_engine_clock = false;
    };

    struct Span {
        explicit Span(size_t probes = 0) : digests(probes) {}
        uint64_t cycles = 0, triggered = 0;
        std::vector<uint64_t> digests;
    };

    void add_to(Span &span, Clocks::Edge rising, bool trigger) const {
        span.cycles += rising.system;
        span.triggered += rising.system && trigger;
        for (size_t i = 0; i < probes_.size(); i++) {
            const Probe &probe = probes_[i];
            if (!(probe.on_engine_clock ? rising.engine : rising.system)) {
                continue;
            }
            const bool valid = !probe.valid || *static_cast<const uint8_t *>(probe.valid->datap());
            const auto *bytes = static_cast<const uint8_t *>(probe.value->datap());
            for (size_t at = 0, size = probe.value->entSize(); at < size; at++) {
                uint64_t mixed = (span.digests[i] ^ (valid ? bytes[at] : 0)) * 0x9E3779B97F4A7C15;
                span.digests[i] = mixed ^ mixed >> 32;
            }
        }
    }

    void report(const char *what, const Span &span) const {
        fprintf(file_.get(), R"({"span": "%s", "cycles": %)" PRIu64, what, span.cycles);
        fprintf(file_.get(), R"(, "triggered": %)" PRIu64, span.triggered);
        for (size_t i = 0; i < probes_.size(); i++) {
            fprintf(file_.get(), R"(, "%s": "%016)" PRIx64 "\"", probes_[i].name.c_str(), span.digests[i]);
        }
        fputs("}\n", file_.get());
        fflush(file_.get());
    }

    File file_;
    std::vector<Probe> probes_;
    Span operation_, run_;
};
