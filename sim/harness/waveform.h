// The VCD file. Tracing slows a model even when it is off, so only a separate build has it.
#pragma once

#include "Vlitesike.h"
#include "audit.h"

#if VM_TRACE
#include <verilated_vcd_c.h>

class Waveform {
  public:
    Waveform(Vlitesike &soc, const std::string &path, bool force) : created_(create(path, force)) {
        soc.contextp()->traceEverOn(true);
        soc.trace(&file_, 99);
        file_.open(path.c_str());
    }

    void dump(uint64_t picoseconds) {
        // Edges of the two clocks can lie closer than the file can say.
        earliest_ = std::max(earliest_, picoseconds);
        file_.dump(earliest_++);
    }

  private:
    File created_; // Verilator would make it readable by all, and says nothing if it cannot
    VerilatedVcdC file_;
    uint64_t earliest_ = 0;
};
#else
struct Waveform {
    Waveform(Vlitesike &, const std::string &, bool) {
        throw Failure(BAD_USAGE, "this build cannot write waveforms");
    }
    void dump(uint64_t) {}
};
#endif
