/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * GRE, ERSPAN, VXLAN and Geneve, in which switches mirror frames and overlays carry them.
 * Between the library's own files.
 */

#include "net/frame.h"
#include "observer/span.h"

#define TUNNEL_ETHERNET 0x6558 /* the EtherType of a whole Ethernet frame */

/* Returns the EtherType of what the packet carries and sets @inner to it, or 0 for no tunnel. */
uint16_t tunnel_open(const struct net_packet *packet, struct span *inner);
