/* Follows secrets through flags, registers and memory while a machine runs.
 *
 * The machine still computes every result. Beside it the tracker applies each instruction's effects
 * (effects.h) to what it knows of each bit (value.h), and notes every place at which a secret
 * decides a branch, an address or a time. What it finds adds up over the calls of a session. */
#ifndef TRACKER_H
#define TRACKER_H

#include "machine.h"

/* An instruction that is about to run. */
struct step {
    uint32_t address;
    uint32_t data[2]; /* the lowest address of each of its accesses, even if its condition fails */
    uint8_t context;  /* what else decides its effects, such as an IT block */
    bool fails;       /* whether its condition fails */
};

/* For machines, from machine_track. */
void tracker_step(const struct step *step);

/* For the driver. simulators/tracking.py describes the messages. */
void tracker_receive_declarations(void);
void tracker_receive_secrets(uint32_t buffer_bytes); /* of the next call */
void tracker_enter(void);                            /* the set-up or the operation */
void tracker_leave(void);
void tracker_reply(void);
void tracker_reply_findings(void);
void tracker_forget(struct region changed); /* these instructions, and all places */

#endif
