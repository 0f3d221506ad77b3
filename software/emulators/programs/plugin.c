/* A QEMU plugin that counts what a program executes.
 *
 * The program reads its count of instructions from PLUGIN_DESCRIPTOR. Every second read ends a period that
 * the read before it began. The options are:
 *
 *     report=FILE     describes each period, in the lines that trace.py reads
 *     functions=FILE  the addresses where functions start, ascending; otherwise all code is one function
 *     trace=N         lists the blocks of each function as they run, up to about N instructions a period
 *     data=1          the digest covers the addresses of loads and stores too
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

/* Debian ships no header. These calls are the same in versions 1 to 5 of QEMU's interface. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
typedef void on_translation(uint64_t id, struct qemu_plugin_tb *tb);
typedef void on_block(unsigned cpu, void *data);
typedef void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data);
typedef void on_call(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                     uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8);
enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, on_translation *call);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb, on_block *call, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *insn, on_access *call, int flags, int which,
                                      void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, on_call *call);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *insn);

int qemu_plugin_version = PLUGIN_VERSION;

typedef struct block {
    uint64_t start, end, length, count, taken;
    uint64_t *traced; /* its function's */
    struct block *older;
} block;

enum { MAX_FUNCTIONS = 1 << 16 };

static uint64_t starts[MAX_FUNCTIONS], traced[MAX_FUNCTIONS], instructions, digest, trace_limit;
static size_t functions = 1;
static block nowhere, *newest, *previous = &nowhere;
static bool in_period, with_data;
static FILE *report;
static int answers;

static void mix(uint64_t address) {
    digest = (digest ^ address) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 32;
}

static void count(unsigned cpu, void *data) {
    (void)cpu;
    instructions += ((block *)data)->length;
}

static void record(unsigned cpu, void *data) {
    block *current = data;
    count(cpu, current);
    current->count++;
    previous->taken += current->start != previous->end;
    previous = current;
    mix(current->start);
    if (in_period && *current->traced < trace_limit) {
        *current->traced += current->length;
        (void)fprintf(report, "ran %" PRIu64 " %" PRIu64 "\n", current->start, current->length);
    }
}

static void accessed(unsigned cpu, uint32_t kind, uint64_t address, void *data) {
    (void)cpu, (void)kind, (void)data;
    mix(address);
}

static void translated(uint64_t id, struct qemu_plugin_tb *tb) {
    (void)id;
    const size_t length = qemu_plugin_tb_n_insns(tb);
    const struct qemu_plugin_insn *last = qemu_plugin_tb_get_insn(tb, length - 1);
    block *made = malloc(sizeof *made);
    if (!made)
        abort();
    *made = (block){.start = qemu_plugin_tb_vaddr(tb),
                    .end = qemu_plugin_insn_vaddr(last) + qemu_plugin_insn_size(last),
                    .length = length,
                    .older = newest};
    size_t function = functions - 1;
    while (starts[function] > made->start)
        function--;
    made->traced = &traced[function];
    newest = made;
    qemu_plugin_register_vcpu_tb_exec_cb(tb, report ? record : count, NO_REGISTERS, made);
    for (size_t i = 0; with_data && i < length; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(tb, i), accessed, NO_REGISTERS,
                                         LOADS_AND_STORES, NULL);
}

static void turn_period(void) {
    for (block *b = newest; b; b = b->older) {
        if (in_period && b->count)
            (void)fprintf(report, "block %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", b->start,
                          b->length, b->count, b->taken);
        b->count = b->taken = 0;
    }
    if (in_period && (fprintf(report, "end %" PRIu64 "\n", digest) < 0 || fflush(report)))
        abort();
    memset(traced, 0, functions * sizeof *traced);
    digest = 0;
    previous = &nowhere;
    in_period = !in_period;
}

/* Runs just before the call, so the count is in the pipe when the program reads. */
static void system_call(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                        uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8) {
    (void)id, (void)cpu, (void)number, (void)a2, (void)a4, (void)a5, (void)a6, (void)a7, (void)a8;
    if (a1 != PLUGIN_DESCRIPTOR || a3 != sizeof instructions)
        return;
    if (report)
        turn_period();
    if (write(answers, &instructions, sizeof instructions) < 0)
        abort();
}

static bool read_functions(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    functions += fread(starts + 1, sizeof *starts, MAX_FUNCTIONS - 1, file);
    return fclose(file) == 0 && functions < MAX_FUNCTIONS;
}

static bool take_option(const char *option) {
    const char *value = strchr(option, '=') + 1;
    if (strstr(option, "report=") == option)
        return (report = fopen(value, "w")) != NULL;
    if (strstr(option, "functions=") == option)
        return read_functions(value);
    if (strstr(option, "trace=") == option)
        trace_limit = strtoull(value, NULL, 10);
    if (strstr(option, "data=") == option)
        with_data = strcmp(value, "1") == 0;
    return true;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info;
    int ends[2];
    for (int i = 0; i < argc; i++)
        if (!take_option(argv[i]))
            return -1;
    if (pipe(ends) != 0 || dup2(ends[0], PLUGIN_DESCRIPTOR) < 0)
        return -1;
    answers = ends[1];
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_cb(id, system_call);
    return 0;
}
