// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A guest's frames, agent and console. Nothing here blocks on a guest that does not read. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "lab/guest.h"
#include "lab/process.h"
#include "link/clock.h"
#include "link/interrupt.h"

#define LENGTH_SIZE 4
#define LONGEST_FRAME 0x20000
#define MAX_UNSENT ((size_t)16 << 20)
#define MAX_QEMU_OUTPUT 4096

static nsec_t now(struct link *link)
{
	return clock_now();
}

static void push(struct guest *guest, enum channel channel)
{
	struct text *unsent = &guest->channels[channel].unsent;
	ssize_t len = send(guest->channels[channel].fd, unsent->chars, unsent->len,
			   MSG_DONTWAIT | MSG_NOSIGNAL);

	if (len > 0)
		text_drop_front(unsent, len);
}

static void send_frame(struct link *link, const uint8_t *frame, size_t len)
{
	struct guest *guest = (struct guest *)link;
	struct text *unsent = &guest->channels[CHANNEL_NETWORK].unsent;
	uint8_t length[LENGTH_SIZE];

	if (unsent->len > MAX_UNSENT)
		return;
	store_be(length, sizeof(length), len);
	text_add_raw(unsent, length, sizeof(length));
	text_add_raw(unsent, frame, len);
	push(guest, CHANNEL_NETWORK);
}

static void tell_agent(struct link *link, const char *line)
{
	struct guest *guest = (struct guest *)link;

	text_add(&guest->channels[CHANNEL_AGENT].unsent, "%s", line);
	push(guest, CHANNEL_AGENT);
}

static int deliver_frames(struct guest *guest, const struct link_listener *listener)
{
	const uint8_t *bytes = (const uint8_t *)guest->frames.chars;
	size_t used = 0;

	while (guest->frames.len - used >= LENGTH_SIZE) {
		size_t len = load_be(bytes + used, LENGTH_SIZE);

		if (len > LONGEST_FRAME)
			return -EMSGSIZE;
		if (guest->frames.len - used - LENGTH_SIZE < len)
			break;
		listener->on_frame(listener->owner, bytes + used + LENGTH_SIZE, len);
		used += LENGTH_SIZE + len;
	}
	text_drop_front(&guest->frames, used);
	return 0;
}

/* Returns how much was read, -EPIPE at the end, or another negative errno. */
static int pull(struct guest *guest, enum channel channel, const struct link_listener *listener)
{
	char block[16384];
	ssize_t len = recv(guest->channels[channel].fd, block, sizeof(block), MSG_DONTWAIT);
	int err = 0;

	if (len <= 0)
		return len < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -EPIPE;
	if (channel == CHANNEL_NETWORK) {
		text_add_raw(&guest->frames, block, len);
		err = deliver_frames(guest, listener);
	} else if (channel == CHANNEL_AGENT) {
		listener->on_agent(listener->owner, block, len);
	} else if (channel == CHANNEL_CONSOLE) {
		listener->on_console(listener->owner, block, len);
	} else if (guest->qemu_output.len < MAX_QEMU_OUTPUT) {
		text_add_printable(&guest->qemu_output, block, len);
	}
	return err ? err : (int)len;
}

/* QEMU exits cleanly when the guest resets, and also when it is told to, which it then says. */
static int explain_exit(struct guest *guest, const struct link_listener *listener)
{
	int status = process_reap(guest->pid);

	guest->pid = 0;
	for (int channel = 0; channel < CHANNEL_COUNT; channel++)
		while (pull(guest, channel, listener) > 0)
			;
	return status || strstr(text_str(&guest->qemu_output), "terminating on signal")
		       ? -ESRCH
		       : -ESHUTDOWN;
}

static int wait(struct link *link, nsec_t deadline, const struct link_listener *listener)
{
	struct guest *guest = (struct guest *)link;
	struct pollfd fds[CHANNEL_COUNT + 1] = { [CHANNEL_COUNT] = { interrupt_fd(), POLLIN, 0 } };

	if (guest->pid <= 0)
		return -ESRCH;
	for (int i = 0; i < CHANNEL_COUNT; i++)
		fds[i] = (struct pollfd){ guest->channels[i].fd,
					  guest->channels[i].unsent.len ? POLLIN | POLLOUT : POLLIN,
					  0 };
	if (poll(fds, ARRAY_SIZE(fds), clock_milliseconds_until(deadline)) < 0 && errno != EINTR)
		return -errno;
	if (interrupt_signal())
		return -EINTR;

	for (int i = 0; i < CHANNEL_COUNT; i++) {
		int got = fds[i].revents & ~POLLOUT ? pull(guest, i, listener) : 0;

		if (got < 0)
			return got == -EPIPE ? explain_exit(guest, listener) : got;
		if (fds[i].revents & POLLOUT)
			push(guest, i);
	}
	return strstr(text_str(&guest->qemu_output), "KVM internal error") ? -EIO : 0;
}

static int prod(struct link *link)
{
	struct guest *guest = (struct guest *)link;
	struct text ignored = { 0 };
	json_t *status = qmp_ask(&guest->qmp, "query-status", NULL, -1, &ignored);
	int err = json_is_true(json_object_get(status, "running"))
			  ? qmp_do(&guest->qmp, "inject-nmi", NULL, -1, &ignored)
			  : -EIO;

	json_decref(status);
	text_free(&ignored);
	return err;
}

void guest_link_init(struct guest *guest)
{
	guest->link = (struct link){ now, send_frame, tell_agent, wait, prod, guest_end };
	guest->qmp.fd = -1;
	for (int i = 0; i < CHANNEL_COUNT; i++)
		guest->channels[i].fd = -1;
}
