/* The MSP430F1611's address space and its hardware multiplier (SLAU049, chapter 7). The other
 * peripherals only hold what is written to their absolute addresses. */
#ifndef MSP430_MEMORY_H
#define MSP430_MEMORY_H

#include "machine.h"
#include "msp430_decode.h"
#include "observer.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { MPY = 0x130, MPYS = 0x132, MAC = 0x134, MACS = 0x136, OP2 = 0x138 };
enum { RESLO = 0x13a, RESHI = 0x13c, SUMEXT = 0x13e, PERIPHERALS_END = 0x200 };

extern uint16_t memory[0x8000];

extern struct multiplier {
    uint16_t mode;       /* where the first operand was written */
    uint64_t busy_until; /* the number of the instruction that follows the last write to OP2 */
} multiplier;

struct instruction instruction_at(uint16_t address);

/* Flash, the other peripherals, a multiplier that is still at work, and every fault. */
uint16_t read_elsewhere(uint16_t address, bool byte, struct operand operand);
void write_elsewhere(uint16_t address, uint16_t value, bool byte, struct operand operand);
void write_result(uint16_t address, uint16_t value) __attribute__((cold));

ALWAYS_INLINE void multiply(uint16_t second) {
    uint16_t first = memory[MPY / 2];
    bool is_signed = multiplier.mode == MPYS || multiplier.mode == MACS;
    uint64_t sum =
        is_signed ? (uint32_t)((int16_t)first * (int16_t)second) : (uint32_t)first * second;
    if (multiplier.mode >= MAC)
        sum += memory[RESLO / 2] | (uint32_t)memory[RESHI / 2] << 16;
    memory[RESLO / 2] = sum;
    memory[RESHI / 2] = sum >> 16;
    memory[SUMEXT / 2] = is_signed ? -(sum >> 31 & 1) : sum >> 32;
    multiplier.busy_until = observer.instructions + 1;
}

ALWAYS_INLINE void write_multiplier(uint16_t address, uint16_t value) {
    if (address < OP2) { /* one register at four addresses */
        multiplier.mode = address;
        memory[MPY / 2] = memory[MPYS / 2] = memory[MAC / 2] = memory[MACS / 2] = value;
    } else if (address == OP2) {
        memory[OP2 / 2] = value;
        multiply(value);
    } else {
        write_result(address, value);
    }
}

ALWAYS_INLINE bool is_multiplier(uint16_t address) {
    return (address & 0xfff1) == MPY;
}

ALWAYS_INLINE bool is_ram(uint16_t address, bool byte) {
    return address - image.ram.start < image.ram.size && (byte || !(address & 1));
}

ALWAYS_INLINE uint16_t peek(uint16_t address, bool byte) {
    return byte ? memory[address / 2] >> (address & 1) * 8 & 0xff : memory[address / 2];
}

ALWAYS_INLINE void poke(uint16_t address, uint16_t value, bool byte) {
    if (byte)
        ((uint8_t *)memory)[address] = value;
    else
        memory[address / 2] = value;
}

ALWAYS_INLINE uint16_t read_memory(uint16_t address, bool byte, const struct operand *operand) {
    if (is_ram(address, byte) ||
        (is_multiplier(address) && observer.instructions != multiplier.busy_until))
        return peek(address, byte);
    return read_elsewhere(address, byte, *operand);
}

ALWAYS_INLINE void write_memory(uint16_t address, uint16_t value, bool byte,
                                const struct operand *operand) {
    if (is_ram(address, byte))
        poke(address, value, byte);
    else if (is_multiplier(address))
        write_multiplier(address, value); /* a byte is extended with zeros */
    else
        write_elsewhere(address, value, byte, *operand);
}

#endif
