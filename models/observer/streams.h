/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * MPA connections in a capture: any TCP connection on which a start-up frame's key appears.
 * Between the library's own files.
 */

#include "observer/icmp.h"
#include "observer/observer.h"

/* @missing is the number of bytes at the segment's end that the capture did not keep. */
void observer_see_tcp(struct observer *observer, const struct net_packet *packet, size_t missing);

/* @quoted is the start of a TCP segment. */
void observer_see_tcp_error(struct observer *observer, const struct net_packet *quoted,
			    const struct icmp_error *error);
