// What the examples need of a board. semihosting.c supplies it under QEMU; a port writes its own.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Fills bytes from a cryptographically secure source. Returns 0, or -1 if that has failed.
int32_t board_random(void *unused, uint8_t *bytes, size_t len);

// A number from 1 up that this device has never used. It is stored before it is given.
bool board_next_counter(uint32_t *counter);

// Which of the gateway's packets were accepted. It is all zeros until it is first stored.
void board_load_window(void *window, size_t len);
bool board_store_window(const void *window, size_t len);

// In tenths of a degree Celsius.
uint32_t board_temperature(void);

// Sends a packet to the gateway.
bool board_send(const uint8_t *packet, size_t len);

// Waits for a packet from the gateway. Gives its length, or 0 if none came that fits.
size_t board_receive(uint8_t *packet, size_t capacity);

void board_log(const char *text, size_t len);

_Noreturn void board_exit(bool has_succeeded);
