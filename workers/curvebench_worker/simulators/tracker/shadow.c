/* What is known of each byte of memory. Flash is all known. */
#include "tracking.h"

/* A struct value of eight bits. */
static struct cell {
    uint8_t bits, unknown, secret;
    uint32_t sources;
} * cells;

static const uint8_t *ram;

void shadow_open(void) {
    cells = allocate(image.ram.size * sizeof *cells);
    ram = ram_at(image.ram.start, image.ram.size);
}

/* The part of a region that lies in RAM, as offsets into it. */
static struct span { uint32_t first, end; } span_of(struct region region) {
    int64_t first = (int64_t)region.start - image.ram.start, end = first + region.size;
    first = first < 0 ? 0 : first;
    end = end > image.ram.size ? image.ram.size : end;
    return first < end ? (struct span){first, end} : (struct span){0, 0};
}

void shadow_learn(struct region region) {
    struct span span = span_of(region);
    for (uint32_t at = span.first; at < span.end; at++)
        cells[at] = (struct cell){.bits = ram[at]};
}

/* What is secret already keeps its sources, which say more than that it was marked again. */
void shadow_mark(struct region region, uint32_t sources) {
    struct span span = span_of(region);
    for (uint32_t at = span.first; at < span.end; at++)
        cells[at] = sources ? (struct cell){0, 0xff, 0xff, cells[at].sources ?: sources}
                            : (struct cell){.unknown = 0xff};
    tracked.sources |= sources;
}

bool shadow_reveal(struct region region) {
    struct span span = span_of(region);
    bool was_secret = false;
    for (uint32_t at = span.first; at < span.end; at++) {
        was_secret |= cells[at].secret;
        tracked.revealed = hashed(tracked.revealed, ram[at] & cells[at].secret);
        cells[at].secret = cells[at].sources = 0;
    }
    return was_secret;
}

static struct value load_elsewhere(uint32_t address, unsigned bytes) {
    if (!region_holds(image.flash, address, bytes))
        return peripheral_load(address, UINT32_MAX >> (32 - 8 * bytes));
    uint32_t bits = 0;
    while (bytes--)
        bits = bits << 8 | image.flash_bytes[address - image.flash.start + bytes];
    return value_known(bits);
}

struct value shadow_load(uint32_t address, unsigned bytes, bool in_flash) {
    if (in_flash || !region_holds(image.ram, address, bytes))
        return load_elsewhere(address, bytes);
    const struct cell *first = &cells[address - image.ram.start];
    struct value value = {0};
    for (const struct cell *cell = first + bytes; cell-- > first;)
        value = (struct value){value.bits << 8 | cell->bits, value.unknown << 8 | cell->unknown,
                               value.secret << 8 | cell->secret, value.sources | cell->sources};
    return value;
}

void shadow_store(uint32_t address, unsigned bytes, struct value value) {
    if (!region_holds(image.ram, address, bytes)) {
        peripheral_store(address, value_masked(value, UINT32_MAX >> (32 - 8 * bytes)));
        return;
    }
    struct cell *cell = &cells[address - image.ram.start];
    for (unsigned shift = 0; shift < 8 * bytes; shift += 8) {
        uint8_t secret = value.secret >> shift;
        *cell++ = (struct cell){value.bits >> shift, value.unknown >> shift, secret,
                                secret ? value.sources : 0};
    }
}

/* A wrong known bit could mask a secret, so no verdict may come of it. */
void shadow_check(void) {
    for (uint32_t at = 0; at < image.ram.size; at++)
        if ((ram[at] & ~cells[at].unknown) != cells[at].bits)
            bench_failure("the tracker of secrets expected 0x%02x in the bits 0x%02x at %#x, where "
                          "the machine has 0x%02x; this is a bug in Curvebench",
                          cells[at].bits, cells[at].unknown ^ 0xff, image.ram.start + at, ram[at]);
}

uint32_t shadow_reply(struct region region) {
    struct span span = span_of(region);
    uint32_t sources = 0;
    reply_word(span.end - span.first);
    for (uint32_t at = span.first; at < span.end; at++) {
        reply(&cells[at].secret, 1);
        sources |= cells[at].sources;
    }
    return sources;
}
