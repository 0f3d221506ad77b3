/* Start-up after the boot block, the trap vector, and the wipe that cannot be written in C. */

    .section .start, "ax" /* not .text.start, which is that of any C function named start */
    /* Relaxing against gp would break its own load, and fails where the stack's limits lie just out of reach. */
    .option norelax
    .global _start
_start:
    la gp, __global_pointer$
    la sp, _stack_top
    la t0, trap_vector
    csrw mtvec, t0

    /* A reset keeps RAM, and may have cut an operation short: erase all that it could write. */
    la t0, _data_start
    la t1, _data_end
    la t2, _data_image
    j 2f
1:  lw t3, 0(t2)
    sw t3, 0(t0)
    addi t0, t0, 4
    addi t2, t2, 4
2:  bltu t0, t1, 1b
    call wipe_from_t0

    call trap_init
    call run_program
    la t0, trap_main_returned
    j 3f

trap_vector:
    la t0, trap_report
3:  la sp, _stack_top
    jr t0

/* void platform_wipe_stack(void). The stack's lowest words are zero unless it has overflowed. */
    .global platform_wipe_stack
platform_wipe_stack:
    la t0, _stack_bottom
    addi t1, t0, 256
1:  addi t1, t1, -4
    lw t2, 0(t1)
    beqz t2, 2f
    la t0, trap_stack_overflowed
    j 3b
2:  bne t1, t0, 1b

/* Zeroes from t0 up to sp, both multiples of 16, then the data cache and the scratch registers. */
wipe_from_t0:
    .irp offset, 0, 4, 8, 12
    sw zero, \offset(t0)
    .endr
    addi t0, t0, 16
    bltu t0, sp, wipe_from_t0

    /* A flush only marks lines invalid. Filling all 128 with code overwrites what they held. */
    la t0, _start
    li t1, 4096
    add t1, t1, t0
1:  lw t2, 0(t0)
    addi t0, t0, 32
    bltu t0, t1, 1b

    .irp register, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    li \register, 0
    .endr
    ret
