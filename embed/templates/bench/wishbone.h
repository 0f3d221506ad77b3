// Board's members for Wishbone.
Answer answer{};
bool answered = false;
uint64_t answer_due = 0;

void forget() {}

public:
void tick() {
    const bool asking = core.wbm_cyc && core.wbm_stb, answering = asking && cycles >= answer_due && willing();
    uint32_t *word = answering ? word_at(4 * core.wbm_adr) : nullptr;
    core.wbm_ack = word != nullptr, core.wbm_err = answering && !word;
    if (word && core.wbm_we) {
        *word = core.wbm_dat_w;
    }
    core.wbm_dat_r = word ? *word : 0;
    step(core.clk, [&] {
        answered = core.wbs_ack || core.wbs_err, answer = {core.wbs_err != 0, core.wbs_dat_r};
    });
    answer_due = !asking || answering ? due() : answer_due;
}

Answer access(uint32_t offset, bool write, uint32_t word, unsigned bytes = 0xF) {
    core.wbs_adr = offset / 4, core.wbs_we = write, core.wbs_dat_w = word, core.wbs_sel = bytes;
    core.wbs_cyc = core.wbs_stb = 1;
    do {
        tick();
    } while (!answered);
    core.wbs_cyc = core.wbs_stb = 0;
    return answer;
}
