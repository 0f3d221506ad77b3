/* One RAM holds everything: the boot block, code, constants, the first values of .data, .data, .bss, the
 * heap, then the stack. */
OUTPUT_ARCH(riscv)
ENTRY(_reset)
INCLUDE generated/regions.ld

/* All of the stack is wiped after each console line. A program that needs more defines STACK_BYTES. */
LEAST_STACK = DEFINED(STACK_BYTES) ? STACK_BYTES : 6K;
MOST_STACK = DEFINED(STACK_BYTES) ? STACK_BYTES : 8K;

PHDRS { code PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); tls PT_TLS; }

PROVIDE(run_program = main);
NOCROSSREFS_TO(.rodata .boot)
NOCROSSREFS_TO(.data .boot)
NOCROSSREFS_TO(.bss .boot)
NOCROSSREFS_TO(.text .boot)

SECTIONS
{
    . = ORIGIN(main_ram);
    .boot : { KEEP(*(.boot_vectors)) *-runtime-boot.o(.text .text.* .rodata .rodata.* .srodata .srodata.*) } :code
    ASSERT(SIZEOF(.boot) <= BOOT_BYTES, "the boot block has outgrown BOOT_BYTES")
    _image_start = ABSOLUTE(ORIGIN(main_ram) + BOOT_BYTES);

    /* Hot functions lie together, so that they do not push one another out of the CPU's cache. */
    .text _image_start : { KEEP(*(.start)) *(.text.hot .text.hot.*) *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) . = ALIGN(16); } :code

    /* The C library keeps errno and its like per thread. program/library.c makes the one thread's copy. */
    .tdata : ALIGN(16) { tls_image = .; *(.tdata .tdata.*) . = ALIGN(16); } :code :tls
    .tbss : ALIGN(16) { *(.tbss .tbss.*) } :code :tls
    tls_image_bytes = SIZEOF(.tdata);

    /* The program never writes to this copy, so that a reset can start from it again. */
    _data_image = .;
    .data (_data_image + SIZEOF(.data)) : AT(_data_image) {
        _data_start = .;
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.*)
        . = ALIGN(16);
        _data_end = .;
    } :data

    _stack_top = ABSOLUTE(ORIGIN(main_ram) + LENGTH(main_ram));
    .bss _data_end (NOLOAD) : {
        tls_block = .;
        . += SIZEOF(.tdata) + SIZEOF(.tbss);
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
    } :NONE

    _stack_bottom = MAX(ABSOLUTE(.), _stack_top - MOST_STACK);
    __heap_start = ABSOLUTE(.);
    __heap_end = _stack_bottom;
    /* soc/image.py reads this, and takes it from the scheme's tables or refuses the firmware. */
    _ram_short = ABSOLUTE(MAX(_stack_bottom + LEAST_STACK, _stack_top) - _stack_top);

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
