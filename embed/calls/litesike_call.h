/* The `call` of litesike_calls.h, for the header of kernels that was included before this one. */
#include "litesike_calls.h"

#include <string.h>

static const char *call(const litesike_callable *kernel, uint32_t *outputs, const uint32_t *inputs) {
    const size_t results = strlen(kernel->outputs), operands = strlen(kernel->inputs);
    char *const slots = FIELD_WORKSPACE(char);
    if (results + operands > FIELD_WORKSPACE_SIZE) {
        return "the workspace cannot hold this kernel's operands beside its results";
    }
    field_open();
    field_switch(kernel->field);
    for (size_t i = 0; i < operands; i++) {
        if (kernel->inputs[i] == 'e') {
            field_write(0, (fp *)slots + results + i, inputs + i * FIELD_WORDS);
        } else {
            engine_after(0, engine_load(slots + results + i, inputs + i * FIELD_WORDS, 1, 0));
        }
    }
    kernel->queue(slots);
    for (size_t i = 0; i < results; i++) {
        if (kernel->outputs[i] == 'e') {
            field_read(0, outputs + i * FIELD_WORDS, (fp *)slots + i);
        } else {
            engine_store(outputs + i * FIELD_WORDS, (integer *)slots + i, 1, engine_latest(0));
        }
    }
    return engine_close();
}
