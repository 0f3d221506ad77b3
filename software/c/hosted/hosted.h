/* What an engine_field's `software` points to. */
#ifndef HOSTED_H
#define HOSTED_H

#include "engine.h"

/* Only the first slot of a kernel's argument is checked, so there is room for the longest beyond the last. */
#define HOSTED_SLOTS (ENGINE_SLOTS + 64)

typedef void hosted_kernel(void *a0, void *a1, void *a2, void *a3, unsigned index);

typedef struct {
    hosted_kernel *const *kernels; /* a call names one by its first instruction */
    void *slots;
    size_t slot_bytes;
    size_t integer_bytes; /* with which a slot begins, if it holds an integer */
} hosted_field;

/* The memory of a slot in the open field. NULL if there is none, or a fault. */
void *hosted_slot(const void *name);

#endif
