/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Membership of multicast groups, with IGMPv3 and MLDv2. */

#include "net/host.h"

/* A member answers a query within this time. */
#define GROUPS_ANSWER_TIME (100 * MSEC)

/* Returns 0, or -ENOBUFS beyond NET_MAX_GROUPS. */
int groups_join(struct net_host *host, const struct ip_addr *group);
void groups_leave(struct net_host *host, const struct ip_addr *group);

/* Asks who is in the group. An answer sets the host's group_has_member. */
void groups_query(struct net_host *host, const struct ip_addr *group);
void groups_input(struct net_host *host, const struct net_packet *packet);
