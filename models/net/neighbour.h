/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* ARP and IPv6 neighbour discovery. */

#include "net/host.h"

/* Addresses @frame to the neighbour and sends it, at once or when the neighbour has answered. */
void neighbour_send(struct net_host *host, const struct ip_addr *to, struct net_frame *frame);

/* Sends @frame to the MAC address of a multicast group. */
void neighbour_send_to_group(struct net_host *host, const struct ip_addr *group,
			     struct net_frame *frame);

/* Returns whether the neighbour has answered, and asks it if not. */
bool neighbour_resolve(struct net_host *host, const struct ip_addr *addr);
void neighbour_forget_all(struct net_host *host);
/* Takes another MAC address, and tells the neighbours. */
void neighbour_move(struct net_host *host, const struct net_mac *mac);

void neighbour_learn(struct net_host *host, const struct ip_addr *addr, const struct net_mac *mac);
void neighbour_input_arp(struct net_host *host, const uint8_t *arp, size_t len);
void neighbour_input_icmpv6(struct net_host *host, const struct net_mac *sender,
			    const struct net_packet *packet);
nsec_t neighbour_deadline(const struct net_host *host);
void neighbour_tick(struct net_host *host);
void neighbour_free(struct net_host *host);
