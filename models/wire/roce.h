/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* MADs in RoCEv2 packets. */

#include "wire/wire.h"

#define ROCE_UDP_PORT 4791
#define ROCE_HEADERS_SIZE 20 /* BTH and DETH */
#define ROCE_ICRC_SIZE 4
#define ROCE_MAX_PAYLOAD (ROCE_HEADERS_SIZE + WIRE_MAX_SIZE + ROCE_ICRC_SIZE)

/*
 * The functions that take a packet want it whole, from the IP header to the ICRC, with UDP
 * straight behind a header that the caller has checked.
 */

/* The right ICRC for a packet that holds at least a BTH and an ICRC. */
uint32_t roce_icrc(const uint8_t *packet, size_t len);

/* Writes the UDP payload, with a blank ICRC, and returns its size. */
size_t roce_encode(const struct wire_msg *msg, uint8_t payload[ROCE_MAX_PAYLOAD]);

/* Fills in the ICRC, wrong by the message's icrc_error. */
void roce_seal(const struct wire_msg *msg, uint8_t *packet, size_t len);

/* Decodes from the BTH up to the ICRC, which is not checked. Returns as roce_decode() does. */
int roce_decode_transport(struct wire_msg *msg, const uint8_t *bth, size_t len);

/* Returns 0, -ENOMSG if the packet is not for the management QP, or -EBADMSG if no MAD fits. */
int roce_decode(struct wire_msg *msg, const uint8_t *packet, size_t len);
