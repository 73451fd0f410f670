# The sensor for QEMU's Cortex-M4 board. BUNDLE_DIR is the folder with bundle.h.

cmake_minimum_required(VERSION 3.16)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -Os")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(sensor C)

find_package(Byname REQUIRED)

set(board ${PROJECT_SOURCE_DIR}/../board)
add_executable(sensor.elf sensor.c ${board}/semihosting.c ${board}/startup.c)
target_include_directories(sensor.elf PRIVATE ${board} ${BUNDLE_DIR})
target_link_libraries(sensor.elf PRIVATE Byname::byname)
target_link_options(sensor.elf PRIVATE -nostartfiles --specs=nano.specs LINKER:-z,noexecstack
    LINKER:--defsym=FLASH_START=0,--defsym=FLASH_LEN=512K,--defsym=RAM_START=0x20000000,--defsym=RAM_LEN=128K
    -T${board}/image.ld)
