/* Turns a traced call into samples of simulated power. power/probe.py repeats the layout. */
#include "isa.h"

/* The last five are latches of the pipeline: each keeps its value until it is given another. */
enum channel { WEIGHT, REGISTER, BUS, MEMORY, OPERAND_A, OPERAND_B, RESULT, LOAD, STORE, CHANNELS };

struct probe {
    const uint32_t *path;    /* the address of each instruction of the first trace */
    const uint8_t *inside;   /* whether it is in the window */
    struct uses *uses;       /* its registers */
    uint16_t *out[CHANNELS]; /* where each channel's next sample goes, or null */
    uint32_t length;         /* of the path; cut short where a trace leaves it */
    uint32_t position;
    uint32_t latches[CHANNELS];
    struct range forbidden;     /* what follows the variant's randomness */
    uint32_t forbidden_read_at; /* an instruction that has read there */
};

static unsigned weight(uint32_t x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

static void latch(struct probe *p, unsigned *sample, enum channel channel, uint32_t value)
{
    sample[channel] += weight(value ^ p->latches[channel]);
    p->latches[channel] = value;
}

static void sample_access(struct probe *p, unsigned *sample, const struct trace_access *access)
{
    latch(p, sample, BUS, access->value);
    latch(p, sample, access->store ? STORE : LOAD, access->word);
    if (access->store) {
        sample[WEIGHT] += weight(access->value);
        sample[MEMORY] += weight(access->value ^ access->previous);
    }
}

static void sample_registers(struct probe *p, unsigned *sample, const struct uses *uses,
                             const uint32_t *before, bool computes)
{
    const uint32_t *after = before + isa.registers;

    if (uses->first != NONE)
        latch(p, sample, OPERAND_A, before[uses->first]);
    if (uses->second != NONE)
        latch(p, sample, OPERAND_B, before[uses->second]);
    for (uint64_t left = uses->writes; left; left &= left - 1) {
        const unsigned number = __builtin_ctzll(left);

        sample[WEIGHT] += weight(after[number]);
        sample[REGISTER] += weight(after[number] ^ before[number]);
        if (computes)
            latch(p, sample, RESULT, after[number]);
    }
}

#pragma GCC visibility push(default)

void probe_learn(struct probe *p, const uint32_t *encodings)
{
    for (uint32_t n = 0; n < p->length; n++)
        p->uses[n] = uses_of(encodings[n]);
}

/* Returns whether the path is at its end. */
bool probe_sample(struct probe *p, const struct trace_step *steps, const uint32_t *registers,
                  const struct trace_access *access, uint32_t count)
{
    for (uint32_t n = 0; n < count && p->position < p->length; n++, p->position++) {
        const struct uses *uses = &p->uses[p->position];
        unsigned sample[CHANNELS] = {0};

        if (steps[n].pc != p->path[p->position]) {
            p->length = p->position;
            break;
        }
        for (unsigned left = steps[n].accesses; left > 0; left--, access++) {
            sample_access(p, sample, access);
            if (!access->store && contains(p->forbidden, access->address))
                p->forbidden_read_at = steps[n].pc;
        }
        if (!steps[n].skipped)
            sample_registers(p, sample, uses, registers + n * isa.registers, !steps[n].accesses);
        for (unsigned channel = 0; channel < CHANNELS && p->inside[p->position]; channel++)
            if (p->out[channel])
                *p->out[channel]++ = sample[channel];
    }
    return p->position >= p->length;
}
