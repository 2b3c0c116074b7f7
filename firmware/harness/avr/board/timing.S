/* Times a call with Timer1, whose overflows an interrupt counts. The host measures what that
   interrupt and the call itself cost, and subtracts it. No register lives across the call. */
#include <avr/io.h>

#include "board.h"

#ifndef TIFR1 /* the ATmega128 */
#define TIFR1 TIFR
#define TIMSK1 TIMSK
#define TCCR2A TCCR2
#define TCCR2B TCCR2
#define OCR2A OCR2
#define START_TIMER2 _BV(WGM21) | _BV(CS20)
#else
#define START_TIMER2 _BV(CS20)
#endif

    .macro  point_y_at_mailbox
    ldi     r28, lo8(MAILBOX_ADDRESS)
    ldi     r29, hi8(MAILBOX_ADDRESS)
    .endm

    .text
    .global cb_board, cb_board_tick, cb_board_spin
cb_board:
#ifdef EIND
    out     _SFR_IO_ADDR(EIND), r1      ; a bootloader may leave it set
#endif
    sts     TCCR1A, r1
    ldi     r24, _BV(TOIE1)
    sts     TIMSK1, r24
    ldi     r24, _BV(WGM21)             ; Timer2 starts again when it reaches OCR2A
    sts     TCCR2A, r24
    ldi     r24, CHECK_PERIOD - 1
    sts     OCR2A, r24
    rcall   empty_stack
    call    cb_board_greet
serve:
    call    cb_board_accept
    rjmp    timed_call
finish:                                 ; r25:r24 was returned, r22 says how the call ended
    clr     r1
    rcall   empty_stack
    call    cb_board_reply
    rjmp    serve

/* Moves SP under the mailbox, and returns all the same. Interrupts are off. */
empty_stack:
#ifdef __AVR_3_BYTE_PC__
    pop     r26
#endif
    pop     r31
    pop     r30
    point_y_at_mailbox
    sbiw    r28, 1
    out     _SFR_IO_ADDR(SPH), r29
    out     _SFR_IO_ADDR(SPL), r28
jump:                                   ; to r26:Z, and unlike EIJMP with EIND left at zero
    push    r30
    push    r31
#ifdef __AVR_3_BYTE_PC__
    push    r26
#endif
    ret

/* Calls the function whose word address is in the mailbox. */
timed_call:
    point_y_at_mailbox
    ldi     r26, lo8(cb_buffers)        ; of the further words, the first goes into r9:r8
    ldi     r27, hi8(cb_buffers)
    ld      r8, X+
    ld      r9, X+
    ldd     r24, Y + FURTHER_WORDS
    subi    r24, 1
    brcs    2f
    lsl     r24                         ; and the others on the stack, the last byte first
    add     r26, r24
    adc     r27, r1
1:  subi    r24, 1
    brcs    2f
    ld      r0, -X
    push    r0
    rjmp    1b
2:
    ldd     r30, Y + FUNCTION
    ldd     r31, Y + FUNCTION + 1
    ldd     r26, Y + FUNCTION + 2
    .irp    byte, 0, 1, 2, 3
    ldd     r0, Y + TICK_LIMIT + \byte
    std     Y + TICKS_LEFT + \byte, r0
    .endr
    .irp    index, 0, 1, 2, 3, 4, 5, 6, 7
    ldd     24 - 2 * \index, Y + ARGUMENTS + 2 * \index
    ldd     25 - 2 * \index, Y + ARGUMENTS + 2 * \index + 1
    .endr
    sts     TCCR1B, r1
    sts     TCNT1H, r1
    sts     TCNT1L, r1
    ldi     r27, _BV(TOV1)
    sts     TIFR1, r27
    sts     TCCR2B, r1
    sts     TCNT2, r1
    ldi     r27, START_TIMER2
    sts     TCCR2B, r27
    ldi     r27, _BV(CS10)
    sts     TCCR1B, r27
    sei
    rcall   jump
    cli
    lds     r18, TCNT1L
    lds     r19, TCNT1H
    lds     r21, TIFR1
    lds     r22, TCNT2
    ldi     r20, 0                      ; an overflow before that reading, too late to interrupt,
    sbrc    r21, TOV1                   ; is bit 16 of the count
    ldi     r20, 1
    sbrc    r19, 7
    ldi     r20, 0
    point_y_at_mailbox
    std     Y + COUNT, r18
    std     Y + COUNT + 1, r19
    std     Y + COUNT + 2, r20
    std     Y + COUNT + 3, r22
    ldi     r22, RETURNED
    rjmp    finish

/* Takes the same time whatever the count, and relies on no register, not even r1. */
cb_board_tick:
    push    r24
    in      r24, _SFR_IO_ADDR(SREG)
    push    r24
    sec
    .irp    byte, 0, 1, 2, 3
    lds     r24, MAILBOX_ADDRESS + TICKS_LEFT + \byte
    sbci    r24, 0
    sts     MAILBOX_ADDRESS + TICKS_LEFT + \byte, r24
    .endr
    pop     r24
    brcs    expired
    out     _SFR_IO_ADDR(SREG), r24
    pop     r24
    reti
expired:
    pop     r24
    point_y_at_mailbox
#ifdef __AVR_3_BYTE_PC__
    pop     r24
    std     Y + STOPPED_AT + 2, r24
#endif
    pop     r24
    std     Y + STOPPED_AT + 1, r24
    pop     r24
    std     Y + STOPPED_AT, r24
    ldi     r22, EXPIRED
    rjmp    finish

/* The self-test. With n's low and high halves as arguments it takes 6n + 5 cycles, and RET's. */
cb_board_spin:
    subi    r24, 1
    sbci    r25, 0
    sbci    r22, 0
    sbci    r23, 0
    brcc    cb_board_spin
    ret
