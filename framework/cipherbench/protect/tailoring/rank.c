/* Finds the rank of the key forms that each bit needs, for each way to vary the input. rank.py
 * repeats the layout, and explains the measure. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct gate {
    uint32_t variable, first_input, inputs, is_product;
};

/* The forms are numbered. A gate's inputs are a run of `inputs`, which holds such numbers. */
struct problem {
    const uint64_t *gates_of; /* of each form, a set of variables in `variable_words` */
    const int32_t *key_of;    /* of each form, the number of its key part, or -1 */
    const uint64_t *keys;     /* each key part, as a vector in `key_words` */
    const struct gate *gates;
    const uint32_t *inputs;
    const uint8_t *varies; /* by way and form: does its part of the block vary? */
    uint32_t *least;       /* of each form, the least rank so far */
    uint8_t *may_rest;     /* of each form: is there a way in which it does not vary? */
    uint32_t forms, gate_count, key_count, ways, variable_words, key_words, most;
};

/* The bits of a word often need the same key parts, so ranks are remembered by a hash of those. */
enum { REMEMBERED = 1 << 16 };
struct remembered {
    uint64_t hash;
    uint32_t rank, enough;
};

struct state {
    const struct problem *p;
    const uint8_t *varies;
    uint64_t *active; /* the gates that vary */
    uint64_t *needs;  /* by variable: a set of key parts, in `set_words` */
    uint32_t *ranks;  /* by variable */
    uint64_t *basis;  /* by pivot */
    struct remembered *remembered;
    size_t set_words;
};

/* Adds what the form's gates need to `set`, and raises `floor` to their highest rank. Returns
 * whether the form varies. It stops early once `floor` is `enough`. */
static bool gather(const struct state *s, uint32_t form, uint64_t *set, uint32_t *floor,
                   uint32_t enough)
{
    const uint64_t *gates = s->p->gates_of + (size_t)form * s->p->variable_words;
    bool varies = s->varies[form];

    for (size_t word = s->p->variable_words; word-- > 0;) {
        for (uint64_t left = gates[word] & s->active[word]; left; left &= left - 1) {
            const size_t gate = 64 * word + __builtin_ctzll(left);

            varies = true;
            *floor = s->ranks[gate] > *floor ? s->ranks[gate] : *floor;
            if (*floor >= enough)
                return true;
            for (size_t n = 0; n < s->set_words; n++)
                set[n] |= s->needs[gate * s->set_words + n];
        }
    }
    return varies;
}

static bool is_new(uint64_t *basis, uint64_t *vector, size_t words)
{
    for (size_t word = 0; word < words; word++) {
        while (vector[word]) {
            uint64_t *row = basis + (64 * word + __builtin_ctzll(vector[word])) * words;

            if (!row[word]) {
                memcpy(row, vector, words * sizeof *row);
                return true;
            }
            for (size_t n = word; n < words; n++)
                vector[n] ^= row[n];
        }
    }
    return false;
}

static uint32_t rank_of(const struct state *s, const uint64_t *set, uint32_t enough)
{
    const size_t words = s->p->key_words;
    uint64_t vector[words], hash = 0;
    uint32_t rank = 0;

    for (size_t word = 0; word < s->set_words; word++) {
        hash = (hash ^ set[word]) * 0x9E3779B97F4A7C15u + 1;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
        hash ^= hash >> 29;
    }
    struct remembered *known = &s->remembered[hash % REMEMBERED];
    if (known->hash == hash && (known->rank < known->enough || enough <= known->enough))
        return known->rank < enough ? known->rank : enough;
    memset(s->basis, 0, 64 * words * sizeof vector);
    for (size_t word = 0; word < s->set_words; word++) {
        for (uint64_t left = set[word]; left && rank < enough; left &= left - 1) {
            memcpy(vector, s->p->keys + (64 * word + __builtin_ctzll(left)) * words, sizeof vector);
            rank += is_new(s->basis, vector, words);
        }
    }
    *known = (struct remembered){hash, rank, enough};
    return rank;
}

static void follow(const struct state *s, const struct gate *gate)
{
    const uint32_t *inputs = s->p->inputs + gate->first_input, most = s->p->most;
    uint64_t *set = s->needs + gate->variable * s->set_words;
    uint32_t floor = 0, varying = 0;

    memset(set, 0, s->set_words * sizeof *set);
    for (uint32_t n = 0; n < gate->inputs && floor < most; n++)
        varying |= gather(s, inputs[n], set, &floor, most) << n;
    if (!varying)
        return;
    /* If one factor of a product is constant, a constant in the other only adds a constant. */
    for (uint32_t n = 0; n < gate->inputs; n++) {
        const int32_t key = s->p->key_of[inputs[n]];

        if (key >= 0 && (!gate->is_product || varying >> (1 - n) & 1))
            set[key / 64] |= (uint64_t)1 << key % 64;
    }
    s->ranks[gate->variable] = floor >= most ? most : rank_of(s, set, most);
    s->active[gate->variable / 64] |= (uint64_t)1 << gate->variable % 64;
}

/* Returns false if memory ran out. */
bool find_ranks(const struct problem *p)
{
    const size_t variables = 64 * (size_t)p->variable_words, set_words = p->key_count / 64 + 1;
    struct state s = {
        .p = p,
        .active = calloc(p->variable_words, sizeof *s.active),
        .needs = calloc(variables * set_words, sizeof *s.needs),
        .ranks = calloc(variables, sizeof *s.ranks),
        .basis = calloc(64 * p->key_words * p->key_words, sizeof *s.basis),
        .remembered = calloc(REMEMBERED, sizeof *s.remembered),
        .set_words = set_words,
    };
    const bool has_memory = s.active && s.needs && s.ranks && s.basis && s.remembered;
    uint64_t set[set_words];

    for (uint32_t way = 0; has_memory && way < p->ways; way++) {
        s.varies = p->varies + (size_t)way * p->forms;
        memset(s.active, 0, p->variable_words * sizeof *s.active);
        for (uint32_t n = 0; n < p->gate_count; n++)
            follow(&s, &p->gates[n]);
        for (uint32_t form = 0; form < p->forms; form++) {
            uint32_t floor = 0;

            memset(set, 0, sizeof set);
            if (!gather(&s, form, set, &floor, p->least[form]))
                p->may_rest[form] = 1;
            else if (floor < p->least[form])
                p->least[form] = rank_of(&s, set, p->least[form]);
        }
    }
    free(s.active);
    free(s.needs);
    free(s.ranks);
    free(s.basis);
    free(s.remembered);
    return has_memory;
}
