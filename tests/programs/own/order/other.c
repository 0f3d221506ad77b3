#include "other.h"

void open_other_field(void) {
    field_open();
}

void call_other_kernel(void) {
    kernel_increment(ON(0), FIELD_WORKSPACE(fp), FIELD_WORKSPACE(fp));
}
