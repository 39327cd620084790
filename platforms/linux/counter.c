/* The best counter that this machine offers: the PMU through perf_event, else Arm's PMU register,
 * else x86's time-stamp counter, else the monotonic clock. The setting `counter` insists on one. */
#define _GNU_SOURCE
#include "linux.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WANTED(name) (CB_COUNTER_##name || CB_COUNTER_AUTO)

/* The register's 32 bits last this long at 4 GHz. */
#define PMU_NANOSECONDS 1000000000u
#define CAUSE_PMU_WRAP 64

enum source { PERF, PMU, TSC, TIMER };

struct reading {
    uint64_t events, ticks, instructions; /* as the kernel lays out a group */
};

static enum source chosen;
static int perf_group = -1;

static int open_event(uint64_t event)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .config = event,
        .read_format = PERF_FORMAT_GROUP,
        .pinned = perf_group < 0, /* never shared in turns with other events */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    /* Where cores differ, naming ours gets the PMU of its kind. */
    return (int)syscall(SYS_perf_event_open, &attributes, 0, sched_getcpu(), perf_group, 0);
}

static inline __attribute__((always_inline)) struct reading read_counter(enum source counter)
{
    struct reading now = {0, 0, 0};

    if (counter == PERF) {
        if (read(perf_group, &now, sizeof now) <= 0)
            now.ticks = 0;
    } else if (counter == PMU) {
        now.ticks = pmu_cycles();
    } else if (counter == TIMER) {
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC_RAW, &time);
        now.ticks = (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
    } else {
#ifdef __x86_64__
        uint32_t low, high;
        __asm__ volatile("mfence; lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
        now.ticks = (uint64_t)high << 32 | low;
#endif
    }
    return now;
}

/* Some virtual machines open the event and then never count. */
static int perf_counts(void)
{
    perf_group = open_event(PERF_COUNT_HW_CPU_CYCLES);
    if (perf_group < 0)
        return 0;
    open_event(PERF_COUNT_HW_INSTRUCTIONS);
    const uint64_t before = read_counter(PERF).ticks;
    return read_counter(PERF).ticks > before;
}

void counter_init(void)
{
    if (WANTED(PERF) && perf_counts())
        chosen = PERF;
    else if (WANTED(PMU) && pmu_start())
        chosen = PMU;
#ifdef __x86_64__
    else if (WANTED(TSC))
        chosen = TSC;
#endif
    else if (WANTED(TIMER))
        chosen = TIMER;
    else {
        fputs("this machine lacks the counter that the setting `counter` asks for\n", stderr);
        _exit(69); /* EX_UNAVAILABLE */
    }
}

enum hal_clock hal_clock(void)
{
    return chosen == TSC ? HAL_CLOCK_TSC : chosen == TIMER ? HAL_CLOCK_TIMER : HAL_CLOCK_COUNTER;
}

void counter_measure(struct hal_call *call, uint8_t *stack_top)
{
    const enum source counter = chosen;
    const uint64_t started = counter == PMU ? read_counter(TIMER).ticks : 0;
    const struct reading before = read_counter(counter);
    linux_enter(call, stack_top);
    const struct reading after = read_counter(counter);

    call->ticks = after.ticks > before.ticks ? after.ticks - before.ticks : 0;
    call->instructions = after.instructions - before.instructions;
    if (counter == PMU) {
        call->ticks = (uint32_t)(after.ticks - before.ticks);
        if (read_counter(TIMER).ticks - started > PMU_NANOSECONDS)
            linux_fail(CAUSE_PMU_WRAP, call->function, 0);
    }
}
