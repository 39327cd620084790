/* The system calls of newlib. What a variant prints is dropped, and there is nothing to read. */
#include "system.h"

WEAK void *_sbrk(ptrdiff_t bytes)
{
    return cb_grow_heap(bytes);
}

WEAK int _write(int file, const void *data, size_t size)
{
    (void)file, (void)data;
    return (int)size;
}

static int fail(void)
{
    return -1;
}

#define FAILS(name) int name(void) __attribute__((weak, alias("fail")))
FAILS(_open);
FAILS(_close);
FAILS(_read);
FAILS(_lseek);
FAILS(_fstat);
FAILS(_isatty);
FAILS(_getpid);
FAILS(_kill);

/* Returns the base of thread-local data. The ABI lets it change no register but r0. Linkers differ
 * in how far before the data that base lies, so it is worked out from a byte whose place is known.
 */
WEAK __attribute__((naked)) void __aeabi_read_tp(void)
{
    __asm__(".syntax unified\n"
            ".pushsection .tbss.cb_anchor, \"awT\", %nobits\n"
            "cb_anchor: .space 1\n"
            ".popsection\n"
            "push {r1}\n"
            "ldr r0, =cb_thread_anchor\n"
            "ldr r1, 1f\n"
            "subs r0, r0, r1\n"
            "pop {r1}\n"
            "bx lr\n"
            ".balign 4\n"
            "1: .word cb_anchor(tpoff)\n"
            ".ltorg");
}
