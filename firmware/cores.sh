# shellcheck shell=bash disable=SC2034
# choose_core CORE: sets the variables that describe a processor, and the QEMU board that has it.

choose_core() {
    tools=arm-none-eabi profile=firmware c_library=--specs=nano.specs
    qemu=qemu-system-arm flash_start=0 ram_start=0x20000000 flash_len=512K ram_len=128K
    case $1 in
    cortex-m0) target=thumbv6m-none-eabi machine=microbit profile=firmware-small flash_len=64K ram_len=16K ;;
    cortex-m4 | cortex-m4f) target=thumbv7em-none-eabi machine=mps2-an386 ;;
    cortex-m7 | cortex-m7f) target=thumbv7em-none-eabi machine=mps2-an500 ;;
    cortex-m33 | cortex-m33f)
        target=thumbv8m.main-none-eabi machine=mps2-an505 flash_start=0x10000000 ram_start=0x38000000
        ;;
    rv32imc)
        target=riscv32imc-unknown-none-elf tools=riscv64-unknown-elf c_library=--specs=picolibc.specs
        qemu=qemu-system-riscv32 machine=virt,firmware=none flash_start=0x80000000 ram_start=0x80400000
        ;;
    *)
        echo "${0##*/}: $1 is not a known core. They are cortex-m0, cortex-m4, cortex-m7, cortex-m33 and rv32imc;" \
            "for -mfloat-abi=hard, cortex-m4f, cortex-m7f and cortex-m33f" >&2
        exit 2
        ;;
    esac
    case $1 in
    rv32imc) processor=(-march=rv32imc -mabi=ilp32) ;;
    *f) processor=(-mcpu="${1%f}" -mthumb -mfloat-abi=hard) target+=hf ;;
    *) processor=(-mcpu="$1" -mthumb) ;;
    esac
}
