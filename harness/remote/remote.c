// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Getting a device ready, stage by stage, and letting go of it. */
#include "remote/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/interrupt.h"
#include "remote/address.h"

static char *lock_path(const struct target_file *file)
{
	struct text path = { 0 };

	if (file->lock)
		return text_format("%s/%s", *file->lock == '/' ? "" : file->directory, file->lock);
	text_add(&path, "%s/rdmadrill-", access("/run/lock", W_OK) ? "/tmp" : "/run/lock");
	if (file->link == LINK_TYPE_VETH)
		text_add(&path, "veth");
	else
		ip_addr_print(&path, ip_addr_is_any(&file->target.device.v4)
					     ? &file->target.device.v6
					     : &file->target.device.v4);
	text_add(&path, ".lock");
	return text_take(&path);
}

static bool take_lock(struct remote *remote, struct text *why)
{
	char *path = lock_path(&remote->file);

	/* Another user's file in a shared directory may be opened, but not with O_CREAT. */
	remote->lock = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (remote->lock < 0 &&
	    (remote->lock = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_CREAT, 0444)) >= 0)
		fchmod(remote->lock, 0444);
	if (remote->lock < 0)
		text_add(why, "cannot open the lock %s: %s. Name another under [target]", path,
			 strerror(errno));
	for (bool told = false; !why->len && flock(remote->lock, LOCK_EX | LOCK_NB); told = true) {
		if (errno != EWOULDBLOCK || interrupt_signal())
			text_add(why, "cannot lock %s: %s", path, strerror(errno));
		else if (!told)
			fprintf(stderr, "rdmadrill: waiting for another run to let go of %s\n",
				path);
		usleep(100000);
	}
	free(path);
	return !why->len;
}

static bool set_up(struct remote *remote, struct text *why)
{
	const struct target_file *file = &remote->file;

	remote->is_set_up = true;
	return (!file->setup || shell_run(file->directory, "setup", file->setup,
					  REMOTE_COMMAND_LIMIT, NULL, why)) &&
	       (file->link != LINK_TYPE_VETH || veth_set_up(file, why));
}

static bool owns_address(const struct ip_addr *addr)
{
	int fd = ip_addr_is_any(addr)
			 ? -1
			 : socket_bound_to(&(struct ip_endpoint){ *addr, 0 }, SOCK_DGRAM);

	if (fd >= 0)
		close(fd);
	return fd >= 0 || ip_addr_is_any(addr);
}

static struct port *open_sockets(const struct target_file *file, struct text *why)
{
	if (owns_address(&file->target.tester.v4) && owns_address(&file->target.tester.v6))
		return (file->target.protocol == WIRE_IBCM ? port_open_udp : port_open_tcp)(file,
											    why);
	text_add(why, "this host lacks the tester's address, which its sockets need. Give one that "
		      "'ip address' shows");
	return NULL;
}

bool remote_open_port(struct remote *remote, struct text *why)
{
	const struct target_file *file = &remote->file;

	if (remote->port)
		remote->port->close(remote->port);
	if (file->link == LINK_TYPE_SOCKETS)
		remote->port = open_sockets(file, why);
	else if (file->link == LINK_TYPE_FRAMES)
		remote->port = port_open_frames(file, why);
	else if (file->link == LINK_TYPE_UMAD)
		remote->port = port_open_umad(file, why);
	else
		remote->port = port_open_packet(
			file, file->interface ? file->interface : VETH_TESTER, why);
	return remote->port;
}

static bool has_own_rdma(const char *interface)
{
	char *path = text_format("/sys/class/net/%s/device/infiniband", interface ? interface : "");
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static bool reach_device(struct remote *remote, struct text *why)
{
	const struct target_file *file = &remote->file;

	remote->reach = remote_reach(remote);
	if (remote->reach == REACH_NOTHING) {
		text_add(why, "nothing answers at ");
		ip_addr_print(why, &file->target.device.v4);
		text_add(why, ". Check the cable, any VLAN and firewall, and that the device has "
			      "this address and a route to the tester's");
	} else if (remote->reach == REACH_ADDRESS && file->target.protocol == WIRE_IBCM &&
		   has_own_rdma(file->interface)) {
		text_add(why,
			 "the device answers ARP but no RoCE packet comes back, and %s has an RDMA "
			 "engine that may be swallowing them. Turn its RoCE off (devlink's "
			 "enable_roce), or use another NIC",
			 file->interface);
	} else if (file->link == LINK_TYPE_SOCKETS && address_is_local(&file->target.device.v4)) {
		text_add(why, "the device's address is this host's own, so the kernel keeps the "
			      "traffic off the cable. Use a packet link, or move one port into a "
			      "network namespace");
	}
	return !why->len;
}

static bool start_agent(struct remote *remote, struct text *why)
{
	struct remote_agent agent;

	if (remote->file.target.without_agent)
		return true;
	if (!remote_agent_start(remote, &agent, why))
		return false;
	remote_agent_stop(&agent, NULL);
	return true;
}

static bool check_driver(struct remote *remote, struct text *why)
{
	const char *driver = line_value(&remote->description, "driver");
	const char *transport = line_value(&remote->description, "transport");
	const struct target_file *file = &remote->file;

	if (file->driver && (!driver || strcmp(driver, file->driver) != 0))
		text_add(why,
			 "the agent's device has the driver %s, not %s. Name the right device as "
			 "the agent's argument",
			 driver ? driver : "unknown", file->driver);
	else if (transport && !strcmp(transport, "iwarp") != (file->target.protocol == WIRE_IWARP))
		text_add(why,
			 "the agent's device speaks %s. Correct the protocol, or name the right "
			 "device as the agent's argument",
			 transport);
	else if (file->target.capabilities & BIT(CAPABILITY_LIBIBCM) &&
		 !file->target.without_agent && !line_number(&remote->description, "libibcm", 0))
		text_add(why, "the agent cannot use libibcm. Load ib_ucm on the device and build "
			      "the agent with it, or leave that capability out");
	return !why->len;
}

static bool check_log(struct remote *remote, struct text *why)
{
	struct text old = { 0 };
	bool read = remote_read_log(remote, &old, why);

	text_free(&old);
	return read;
}

const struct remote_stage remote_stages[] = {
	{ "the lock", take_lock, REMOTE_LINK },
	{ "the set-up", set_up, REMOTE_LINK },
	{ "the link", remote_open_port, REMOTE_LINK_UNLOCKED },
	{ "the device's answer on the wire", reach_device, REMOTE_DEVICE },
	{ "the agent", start_agent, REMOTE_DEVICE },
	{ "the driver", check_driver, REMOTE_DEVICE },
	{ "the log", check_log, REMOTE_DEVICE },
	{ 0 },
};

static int open_link(const struct target *target, struct link **link, struct error *error)
{
	struct text why = { 0 };

	*link = remote_open_link(target, &why);
	if (!*link)
		error_set(error, -EIO, "%s", text_str(&why));
	text_free(&why);
	return *link ? 0 : -EIO;
}

void remote_init(struct remote *remote, const char *own_agent)
{
	*remote = (struct remote){ .file = remote->file, .own_agent = own_agent, .lock = -1 };
	remote->file.target.open = open_link;
	remote->file.target.backend = remote;
	remote->file.target.trace_call = remote->file.trace_call;
	remote->file.target.past = &remote->past;
}

bool remote_start(struct remote *remote, enum remote_extent extent, struct text *why)
{
	for (const struct remote_stage *stage = remote_stages; stage->name; stage++)
		if (extent >= stage->extent && !stage->run(remote, why))
			return false;
	return true;
}

bool remote_close(struct remote *remote, struct text *why)
{
	const struct target_file *file = &remote->file;
	bool done = true;

	if (remote->port)
		remote->port->close(remote->port);
	if (remote->is_set_up && file->link == LINK_TYPE_VETH)
		veth_tear_down();
	if (remote->is_set_up && file->teardown)
		done = shell_run(file->directory, "teardown", file->teardown, REMOTE_COMMAND_LIMIT,
				 NULL, why);
	if (remote->lock >= 0)
		close(remote->lock);
	text_free(&remote->last_log_line);
	free(remote->past.first_ids);
	return done;
}
