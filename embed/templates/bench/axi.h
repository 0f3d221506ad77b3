// Board's members for AXI. The memory takes any number of addresses, and answers them in order.
struct Burst {
    uint64_t due;
    uint32_t address, beats, id;
};
std::deque<Burst> reads, writes;
std::deque<uint32_t> written;
Answer answer{};
bool answered = false;

void forget() {
    reads.clear(), writes.clear(), written.clear();
    core.m_axi_rvalid = core.m_axi_bvalid = 0;
}

void take_requests() {
    if (core.m_axi_arvalid && core.m_axi_arready) {
        reads.push_back({due(), core.m_axi_araddr, 1, 0});
#if BURSTS
        reads.back().beats += core.m_axi_arlen, reads.back().id = core.m_axi_arid;
#endif
    }
    if (core.m_axi_awvalid && core.m_axi_awready) {
        writes.push_back({due(), core.m_axi_awaddr, 1, 0});
    }
    if (core.m_axi_wvalid && core.m_axi_wready) {
        written.push_back(core.m_axi_wdata);
    }
}

void give_answers() {
    constexpr int OKAY = 0, DECERR = 3;
    if (!core.m_axi_rvalid && !reads.empty() && reads[0].due <= cycles && willing()) {
        const uint32_t *word = word_at(reads[0].address);
        core.m_axi_rvalid = 1, core.m_axi_rresp = word ? OKAY : DECERR, core.m_axi_rdata = word ? *word : 0;
#if BURSTS
        core.m_axi_rid = reads[0].id, core.m_axi_rlast = reads[0].beats == 1;
#endif
        reads[0].address += 4;
        if (--reads[0].beats == 0) {
            reads.pop_front();
        }
    }
    if (!core.m_axi_bvalid && !writes.empty() && !written.empty() && writes[0].due <= cycles && willing()) {
        uint32_t *word = word_at(writes[0].address);
        core.m_axi_bvalid = 1, core.m_axi_bresp = word ? OKAY : DECERR;
        if (word) {
            *word = written[0];
        }
        writes.pop_front(), written.pop_front();
    }
}

public:
void tick() {
    bool address = false, data = false, read_taken = false, write_taken = false;
    core.m_axi_arready = willing(), core.m_axi_awready = willing(), core.m_axi_wready = willing();
    step(core.aclk, [&] {
        address = (core.s_axi_awvalid && core.s_axi_awready) || (core.s_axi_arvalid && core.s_axi_arready);
        data = core.s_axi_wvalid && core.s_axi_wready;
        answered = (core.s_axi_bvalid && core.s_axi_bready) || (core.s_axi_rvalid && core.s_axi_rready);
        answer = {(core.s_axi_bvalid ? core.s_axi_bresp : core.s_axi_rresp) != 0, core.s_axi_rdata};
        read_taken = core.m_axi_rready, write_taken = core.m_axi_bready;
        take_requests();
    });
    core.s_axi_awvalid &= !address, core.s_axi_arvalid &= !address, core.s_axi_wvalid &= !data;
    core.m_axi_rvalid &= !read_taken, core.m_axi_bvalid &= !write_taken;
    give_answers();
}

Answer access(uint32_t offset, bool write, uint32_t word, unsigned bytes = 0xF) {
    core.s_axi_awaddr = core.s_axi_araddr = offset;
    core.s_axi_wdata = word, core.s_axi_wstrb = bytes;
    core.s_axi_awvalid = core.s_axi_wvalid = write, core.s_axi_arvalid = !write;
    do {
        core.s_axi_bready = core.s_axi_rready = willing();
        tick();
    } while (!answered);
    return answer;
}
