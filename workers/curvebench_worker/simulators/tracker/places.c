/* Every instruction at which a secret mattered, and each call stack that led there. */
#include <stdlib.h>

#include "tracking.h"

enum { BUCKETS = 1 << 16, MAX_SIGHTINGS = 20000 };

/* A place with one call stack. */
struct sighting {
    struct place *place;
    struct sighting *next, *next_in_bucket;
    uint64_t stack_hash;
    uint32_t sources;
    struct call_trace *trace;
};

static struct sighting *by_stack[BUCKETS], *newest;
static struct listed_place {
    struct place place;
    struct sighting *first;
    struct listed_place *next_in_bucket;
} * by_address[BUCKETS];
static unsigned sighting_count;

static struct listed_place *listed_at(enum place_kind kind, uint32_t address) {
    struct listed_place **link = &by_address[address / 2 % BUCKETS];
    while (*link && ((*link)->place.address != address || (*link)->place.kind != kind))
        link = &(*link)->next_in_bucket;
    if (!*link) {
        *link = allocate(sizeof **link);
        (*link)->place = (struct place){.address = address,
                                        .kind = kind,
                                        .least_cycles = UINT64_MAX,
                                        .is_declared = declarations_free(kind, address)};
    }
    return *link;
}

static struct sighting *new_sighting(struct place *place) {
    struct sighting *sighting = allocate(sizeof *sighting);
    sighting->place = place;
    sighting->stack_hash = call_frames[call_depth - 1].hash;
    sighting->trace = call_stack_trace();
    sighting->next = newest;
    sighting_count++;
    return newest = sighting;
}

/* Past the limit, further call stacks are counted with a place's first. No place is lost. */
struct place *place_note(enum place_kind kind, uint32_t address, uint32_t sources) {
    struct listed_place *listed = listed_at(kind, address);
    uint64_t stack_hash = call_frames[call_depth - 1].hash;
    struct sighting **link = &by_stack[hashed(stack_hash, address) % BUCKETS];
    while (*link && ((*link)->place != &listed->place || (*link)->stack_hash != stack_hash))
        link = &(*link)->next_in_bucket;
    if (!*link && (!listed->first || sighting_count < MAX_SIGHTINGS))
        *link = new_sighting(&listed->place);
    if (!listed->first)
        listed->first = *link;
    (*link ? *link : listed->first)->sources |= sources;
    return &listed->place;
}

void place_took(struct place *place, uint64_t cycles) {
    if (cycles < place->least_cycles)
        place->least_cycles = cycles;
    if (cycles > place->most_cycles)
        place->most_cycles = cycles;
}

bool place_is_balanced(const struct place *place) {
    return place->ways == 3 && !place->is_unbounded && !(place->traits & COMPUTED) &&
           place->least_cycles == place->most_cycles;
}

void places_forget(void) {
    while (newest) {
        struct sighting *sighting = newest;
        struct place *place = sighting->place;
        newest = sighting->next;
        by_stack[hashed(sighting->stack_hash, place->address) % BUCKETS] = NULL;
        if (((struct listed_place *)place)->first == sighting) {
            by_address[place->address / 2 % BUCKETS] = NULL;
            branch_forget(place->branch);
            free(place);
        }
        free(sighting->trace);
        free(sighting);
    }
    sighting_count = 0;
}

void places_reply(void) {
    reply_word(sighting_count);
    for (const struct sighting *sighting = newest; sighting; sighting = sighting->next) {
        const struct place *place = sighting->place;
        bool is_timed = place->least_cycles <= place->most_cycles;
        uint64_t spread = is_timed ? place->most_cycles - place->least_cycles : 0;
        reply(&spread, sizeof spread);
        reply_word(place->address);
        reply_word(place->kind);
        reply_word(place->traits | (place->ways == 3 ? BOTH_WAYS : 0) |
                   (place_is_balanced(place) ? BALANCED : 0));
        reply_word(sighting->sources);
        call_stack_reply(sighting->trace);
    }
}
