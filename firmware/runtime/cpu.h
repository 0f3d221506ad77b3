/* VexRiscv's caches. The data cache writes through, but does not see what the engine's DMA writes. */
#ifndef CPU_H
#define CPU_H

/* A flush acts even when it is only fetched in the shadow of a jump, so it must never follow one closely. */
#define CPU_SHADOW "nop; nop; nop; "

/* About 130 cycles, and every line must then be fetched again. */
static inline void cpu_flush_data_cache(void) {
    __asm__ volatile(CPU_SHADOW ".word 0x500F" ::: "memory");
}

/* fence.i, padded so that it takes effect before any useful instruction. */
static inline void cpu_flush_instruction_cache(void) {
    __asm__ volatile(CPU_SHADOW ".word 0x100F; nop; nop; nop; nop; nop" ::: "memory");
}

#endif
