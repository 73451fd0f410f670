/* The link defines where the memories lie. The stack gets all the RAM that the variables leave, and lies
   below them, so that an overflow faults rather than overwrites. */

MEMORY {
    FLASH (rx) : ORIGIN = FLASH_START, LENGTH = FLASH_LEN
    RAM (rw) : ORIGIN = RAM_START, LENGTH = RAM_LEN
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH

    stack_bottom = ORIGIN(RAM);
    stack_top = (ORIGIN(RAM) + LENGTH(RAM) - SIZEOF(.data) - SIZEOF(.bss)) & ~15;

    .data stack_top : { data_start = .; *(.data .data.* .sdata .sdata.*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss stack_top + SIZEOF(.data) (NOLOAD) : { bss_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(8); bss_end = .; } > RAM
    data_in_flash = LOADADDR(.data);

    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) *(.eh_frame) }
}
