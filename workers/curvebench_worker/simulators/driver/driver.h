/* What the parts of the driver share, and machines don't need. */
#ifndef DRIVER_H
#define DRIVER_H

#include "machine.h"
#include "observer.h"

/* protocol.c: the pipes to simulators/runner.py, which describes the messages. */
void protocol_open(void);
bool receive_command(uint32_t *command); /* false once the other side has closed */
void receive(void *data, size_t size);
uint32_t receive_word(void);
void reply(const void *data, size_t size);
void reply_word(uint32_t word);
void reply_done(void);

/* image.c */
void image_receive(void);
struct region image_receive_segment(void);
void image_attach_ram(uint8_t *ram);
uint8_t *ram_at(uint32_t address, uint32_t size);
uint32_t read_variable(uint32_t address); /* a pointer or a size_t */
uint64_t heap_end(void);                  /* at its greatest extent so far */

/* profile.c */
void profile_start(void);
void profile_step(uint32_t address);
void profile_reply(void);

/* profile_instructions.c */
void costs_start(void);
/* `stays` lets the observer count by itself until execution leaves the function. */
void costs_step(uint32_t address, struct region function, bool stays);
void costs_reply(void);

/* interrupts.c */
extern struct interruptions {
    uint64_t count, longest_wait; /* the wait is in cycles */
} interruptions;
void interrupts_start(bool enabled);
void interrupts_step(void);
void interrupts_finish(bool enabled);

/* difference.c */
struct difference {
    uint32_t kind; /* the event that differed, or EVENT_END if none did */
    uint32_t address;
};
struct call;
struct difference first_difference(void (*run)(const struct call *), const struct call *first,
                                   const struct call *second);

#endif
