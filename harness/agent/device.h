/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What the device can do, and how many resources it has handed out. */

#include <infiniband/verbs.h>
#include <net/if.h>

#include "request.h"

/* Null for the first device. */
extern const char *device_name;

command_handler device_describe, device_count_drops, device_count_resources;

/* Those about its port and its addresses, which the kernel keeps until they are read. */
void device_drop_events(void);
/* The name of the device's network interface, or an empty one. */
void device_interface(char name[IF_NAMESIZE]);
/* For a device that is being deleted: closes its files once its ids are destroyed. */
void device_let_go(struct ibv_context *device);
/* Null if there is none. Without a name, it gives the device under test. */
struct ibv_context *device_find(const char *name);
