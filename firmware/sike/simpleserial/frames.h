/* The frames of ChipWhisperer's SimpleSerial 2.1, on the UART. Each ends with a CRC, is stuffed so that it
 * holds no zero (COBS), and is followed by a zero. */
#ifndef SIMPLESERIAL_FRAMES_H
#define SIMPLESERIAL_FRAMES_H

#include <stddef.h>
#include <stdint.h>

enum { FRAME_MOST_BYTES = 249 };

/* What an acknowledgement holds. Those from 16 up are not the protocol's own. */
typedef enum {
    FRAME_OK = 0,
    FRAME_BAD_COMMAND = 1,
    FRAME_BAD_CRC = 2,
    FRAME_BAD_LENGTH = 4,
    FRAME_CUT_SHORT = 5,
    FRAME_UNKNOWN_NAME = 16,
    FRAME_ENGINE_FAULT = 17,
    FRAME_NOT_SET = 18,
    FRAME_BAD_PUBLIC_KEY = 19,
    FRAME_BAD_SECRET_KEY = 20,
} frame_status;

typedef struct {
    uint8_t command, subcommand, length;
    uint8_t data[FRAME_MOST_BYTES + 1]; /* with a zero after the last */
} frame;

/* Waits for the next frame that is not empty, and reads to its end even if it is bad. */
frame_status frame_receive(frame *to);

void frame_send(uint8_t command, const void *data, size_t length);

#endif
