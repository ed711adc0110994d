/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * InfiniBand connections and SIDR exchanges in a capture.
 * Between the library's own files.
 */

#include "observer/icmp.h"
#include "observer/observer.h"

void observer_see_mad(struct observer *observer, const struct ip_addr *from,
		      const struct ip_addr *to, bool lids, const struct wire_msg *mad);

/* A packet for a connected QP. */
void observer_see_data(struct observer *observer, const struct ip_addr *from,
		       const struct ip_addr *to, uint32_t qpn);

/* @quoted is a UDP datagram, or its start. */
void observer_see_udp_error(struct observer *observer, const struct net_packet *quoted,
			    const struct icmp_error *error);
