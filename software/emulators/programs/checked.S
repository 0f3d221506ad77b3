/* probe.c's call_checked(run, arguments, registers). `registers` has 33 words, of which the last is for the
 * stack pointer. That and `registers` itself wait in `kept`, as the routine may return with anything. */

#if defined(__aarch64__) && defined(__ELF__)

.macro all operation, base
    \operation x19, x20, [\base, 0]
    \operation x21, x22, [\base, 16]
    \operation x23, x24, [\base, 32]
    \operation x25, x26, [\base, 48]
    \operation x27, x28, [\base, 64]
    \operation d8, d9, [\base, 80]
    \operation d10, d11, [\base, 96]
    \operation d12, d13, [\base, 112]
    \operation d14, d15, [\base, 128]
.endm

    .global call_checked
    .type call_checked, %function
call_checked:
    sub sp, sp, 160
    all stp, sp
    stp x29, x30, [sp, 144]
    adrp x9, kept
    add x9, x9, :lo12:kept
    mov x10, sp
    stp x2, x10, [x9]
    all ldp, x2
    ldr x29, [x2, 144]
    mov x9, x0
    ldp x2, x3, [x1, 16]
    ldp x0, x1, [x1]
    blr x9
    adrp x9, kept
    add x9, x9, :lo12:kept
    ldp x2, x10, [x9]
    all stp, x2
    str x29, [x2, 144]
    sub x9, sp, x10
    str x9, [x2, 256]
    mov sp, x10
    all ldp, sp
    ldp x29, x30, [sp, 144]
    add sp, sp, 160
    ret

#elif defined(__arm__)

    .syntax unified
    .thumb
    .global call_checked
    .thumb_func
call_checked:
    push {r3-r11, lr}
    vpush {d8-d15}
    bl find_kept
    str r2, [r3]
    str sp, [r3, #4]
    ldm r2!, {r4-r11}
    vldm r2, {d8-d15}
    mov ip, r0
    ldm r1, {r0-r3}
    blx ip
    bl find_kept
    ldm r3, {r2, r3}
    mov r0, sp
    subs r0, r0, r3
    str r0, [r2, #128]
    stm r2!, {r4-r11}
    vstm r2, {d8-d15}
    mov sp, r3
    vpop {d8-d15}
    pop {r3-r11, pc}

    .thumb_func
find_kept:
    ldr r3, 2f
1:  add r3, pc
    bx lr
    .balign 4
2:  .word kept - (1b + 4)

#elif defined(__riscv) && __riscv_xlen == 32

    .option norelax /* gp holds one of the test's values */
.macro all operation, base
    .set offset, 0
    .irp register, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, gp, tp
    \operation \register, offset(\base)
    .set offset, offset + 4
    .endr
.endm

    .global call_checked
    .type call_checked, %function
call_checked:
    addi sp, sp, -64
    all sw, sp
    sw ra, 56(sp)
    la t0, kept
    sw a2, 0(t0)
    sw sp, 4(t0)
    all lw, a2
    mv t0, a0
    lw a0, 0(a1)
    lw a2, 8(a1)
    lw a3, 12(a1)
    lw a1, 4(a1)
    jalr t0
    la t0, kept
    lw a2, 0(t0)
    lw t0, 4(t0)
    all sw, a2
    sub t1, sp, t0
    sw t1, 128(a2)
    mv sp, t0
    all lw, sp
    lw ra, 56(sp)
    addi sp, sp, 64
    ret

#endif

#ifdef __ELF__
    .bss
    .balign 8
kept:
    .space 16
#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
#endif
