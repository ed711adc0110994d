// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/veth.h"

#include <stdlib.h>

#include "remote/shell.h"

#define TOOLS "PATH=$PATH:/usr/sbin:/sbin; "
#define REMOVE                                                                                 \
	"rdma link delete " VETH_DEVICE " 2>/dev/null; ip link delete " VETH_TESTER " 2>/dev/" \
	"null; "

static void add_address(struct text *script, const struct ip_addr *device,
			const struct ip_addr *tester)
{
	if (ip_addr_is_any(device))
		return;
	text_add(script, "ip address add ");
	ip_addr_print(script, device);
	text_add(script, " dev " VETH_DEVICE "%s; ip route add ",
		 ip_addr_is_v4(device) ? "" : " nodad");
	ip_addr_print(script, tester);
	text_add(script, " dev " VETH_DEVICE "; ");
}

int veth_set_up(const struct target_file *file, struct error *error)
{
	const struct target *target = &file->target;
	struct text script = { 0 };
	int err;

	/* A run that was killed has left its pair behind. Only the tester's address is routed to
	 * ours. */
	text_add(&script, TOOLS REMOVE
		 "set -e; ip link add " VETH_TESTER " type veth peer name " VETH_DEVICE "; "
		 "ip link set " VETH_TESTER " arp off up; ip link set " VETH_DEVICE " up; ");
	add_address(&script, &target->device.v4, &target->tester.v4);
	add_address(&script, &target->device.v6, &target->tester.v6);
	text_add(&script, "rdma link add " VETH_DEVICE " type %s netdev " VETH_DEVICE,
		 target->protocol == WIRE_IBCM ? "rxe" : "siw");
	err = shell_run("/", "veth pair's set-up", text_str(&script), SHELL_COMMAND_TIMEOUT, NULL,
			error);
	if (err) {
		error_append(error,
			     "\nIt needs root, iproute2, and a kernel with veth and the driver");
		veth_tear_down();
	}
	text_free(&script);
	return err;
}

void veth_tear_down(void)
{
	struct error ignored;

	shell_run("/", "", TOOLS REMOVE, SHELL_COMMAND_TIMEOUT, NULL, &ignored);
}
