/* avr-libc starts with no streams, and would take the registers at address 0 for one. */
#include <stdio.h>

/* It is open for nothing, so whatever is printed is dropped. */
static FILE closed;
__attribute__((weak)) FILE *__iob[3] = {&closed, &closed, &closed};
