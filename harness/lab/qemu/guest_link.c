// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/qemu/guest_link.h"

#include <errno.h>

#include "os/clock.h"
#include "os/interrupt.h"
#include "os/process.h"

#define MAX_QEMU_OUTPUT 4096

_Static_assert(CHANNEL_COUNT <= MACHINE_MOST_WATCHED, "each channel can be watched");

static nsec_t now(struct link *link)
{
	return clock_now();
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	channel_send_frame(&((struct guest *)link)->channels[CHANNEL_NETWORK], frame, len);
}

void guest_write_port(struct link *link, const void *bytes, size_t len)
{
	channel_send(&((struct guest *)link)->channels[CHANNEL_AGENT], bytes, len);
}

static void tell_agent(struct link *link, const char *line)
{
	guest_write_port(link, line, strlen(line));
}

/* Returns how much was read, -EPIPE at the end, or another negative errno. */
static int read_channel(struct guest *guest, enum guest_channel channel,
			const struct link_listener *listener)
{
	char block[16384];
	int len;

	if (channel == CHANNEL_NETWORK)
		return channel_serve_frames(&guest->channels[channel], listener->on_frame,
					    listener->owner);
	len = channel_serve(&guest->channels[channel], block, sizeof(block));
	if (len <= 0)
		return len;
	if (channel == CHANNEL_AGENT)
		listener->on_agent(listener->owner, block, len);
	else if (channel == CHANNEL_CONSOLE)
		listener->on_console(listener->owner, block, len);
	else if (guest->qemu_output.len < MAX_QEMU_OUTPUT)
		text_add_printable(&guest->qemu_output, block, len);
	return len;
}

void guest_quote_qemu(struct link *link, struct error *error)
{
	struct guest *guest = (struct guest *)link;
	const struct text *output = &guest->qemu_output;

	while (read_channel(guest, CHANNEL_QEMU_OUTPUT, NULL) > 0)
		;
	if (output->len)
		error_append(error, "\nQEMU said:\n%.*s",
			     (int)output->len - (output->chars[output->len - 1] == '\n'),
			     output->chars);
}

/* QEMU exits cleanly when the guest resets, and also when it is told to, which it then says. */
static int explain_exit(struct guest *guest, const struct link_listener *listener)
{
	int status = process_reap(guest->pid);

	guest->pid = 0;
	for (int channel = 0; channel < CHANNEL_COUNT; channel++)
		while (read_channel(guest, channel, listener) > 0)
			;
	return status || strstr(text_str(&guest->qemu_output), "terminating on signal")
		       ? -ESRCH
		       : -ESHUTDOWN;
}

void guest_watch(struct link *link, struct pollfd fds[MACHINE_MOST_WATCHED])
{
	for (int i = 0; i < CHANNEL_COUNT; i++)
		fds[i] = channel_watch(&((struct guest *)link)->channels[i]);
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct guest *guest = (struct guest *)link;
	struct pollfd fds[CHANNEL_COUNT + 1];
	int err;

	if (guest->pid <= 0)
		return -ESRCH;
	guest_watch(link, fds);
	err = interrupt_poll(fds, CHANNEL_COUNT, deadline);
	for (int i = 0; i < CHANNEL_COUNT && err >= 0; i++)
		err = fds[i].revents ? read_channel(guest, i, listener) : 0;
	if (err < 0)
		return err == -EPIPE ? explain_exit(guest, listener) : err;
	return strstr(text_str(&guest->qemu_output), "KVM internal error") ? -EIO : 0;
}

static int request_backtrace(struct link *link)
{
	struct guest *guest = (struct guest *)link;
	struct error ignored;
	json_t *status;
	int err = qmp_query(&guest->qmp, "query-status", &status, &ignored);

	if (!err)
		err = json_is_true(json_object_get(status, "running"))
			      ? qmp_execute(&guest->qmp, "inject-nmi", NULL, -1, &ignored)
			      : -EIO;
	json_decref(status);
	return err;
}

void guest_link_init(struct guest *guest)
{
	guest->link = (struct link){ now,  send_frame,	      tell_agent,
				     wait, request_backtrace, .coverage = &guest->tap };
	guest->qmp.fd = -1;
	for (int i = 0; i < CHANNEL_COUNT; i++)
		guest->channels[i].fd = -1;
}
