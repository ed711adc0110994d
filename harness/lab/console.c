// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/console.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/minmax.h"
#include "instruments/kernel_log.h"
#include "os/channel.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/streams.h"

#define ENDED "rdmadrill: the command has exited with status "
#define LINES_SHOWN 60
#define TICK (10 * MSEC) /* for a guest that runs only while it is waited for */

enum {
	WATCH_INPUT = MACHINE_MOST_WATCHED,
	WATCH_TAP,
	WATCH_SERVER,
	WATCH_CLIENT,
	WATCH_COUNT
};

struct console {
	const struct machine_ops *ops;
	struct link *guest;
	nsec_t lead; /* of the guest's clock over ours */
	struct kernel_log kernel;
	bool started; /* the agent has made way for the command */
	int input, tap, server;
	struct channel client;
};

static void from_guest(void *owner, const uint8_t *frame, size_t len)
{
	struct console *console = owner;

	if (console->client.fd >= 0)
		channel_send_frame(&console->client, frame, len);
	else if (console->tap >= 0 && write(console->tap, frame, len) < 0)
		return; /* as on a cable whose far end is down */
}

static void to_guest(void *owner, const uint8_t *frame, size_t len)
{
	struct link *link = ((struct console *)owner)->guest;

	link->send_frame(link, frame, len);
}

/* The guest's init says one line when the agent has gone. */
static void on_output(void *owner, const char *chars, size_t len)
{
	struct console *console = owner;
	const char *start = console->started ? chars : memchr(chars, '\n', len);

	if (!start)
		return;
	start += !console->started;
	console->started = true;
	/* A file or a pipe gets the very bytes that the user's command has written. */
	if (isatty(STDOUT_FILENO))
		fwrite(start, 1, len - (start - chars), stdout);
	else
		streams_write_raw(start, len - (start - chars));
	fflush(stdout);
}

static void on_console(void *owner, const char *chars, size_t len)
{
	kernel_log_add_console(&((struct console *)owner)->kernel, chars, len);
}

static int open_tap(struct console *console, const char *name, struct error *error)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };

	strncpy(request.ifr_name, name, IFNAMSIZ - 1);
	console->tap = open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (console->tap < 0 || ioctl(console->tap, TUNSETIFF, &request))
		return error_set_errno(error, -errno, "cannot attach to the TAP device %s", name);
	return 0;
}

static int open_server(struct console *console, const char *path, struct error *error)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct stat old;
	int err = 0;

	if (!lstat(path, &old) && S_ISSOCK(old.st_mode))
		unlink(path);
	strncpy(address.sun_path, path, sizeof(address.sun_path) - 1);
	if (strlen(path) >= sizeof(address.sun_path))
		err = -ENAMETOOLONG;
	else if (bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		err = -errno;
	if (err) {
		close(fd);
		return error_set_errno(error, err, "cannot listen on %s", path);
	}
	console->server = fd;
	return 0;
}

static void serve_outside(struct console *console, const struct pollfd *fds)
{
	uint8_t block[NET_MAX_FRAME];
	ssize_t len;

	if (fds[WATCH_INPUT].revents) {
		len = read(console->input, block, sizeof(block));
		console->ops->write_port(console->guest, block, MAX(len, 0));
		console->input = len > 0 ? console->input : -1;
	}
	while (fds[WATCH_TAP].revents && (len = read(console->tap, block, sizeof(block))) > 0)
		to_guest(console, block, len);
	if (fds[WATCH_CLIENT].revents &&
	    channel_serve_frames(&console->client, to_guest, console) < 0)
		channel_close(&console->client);
	if (fds[WATCH_SERVER].revents) {
		channel_close(&console->client);
		console->client.fd = accept4(console->server, NULL, NULL, SOCK_CLOEXEC);
	}
}

static int poll_once(struct console *console, nsec_t deadline)
{
	const struct link_listener listener = { from_guest, on_output, on_console, console };
	struct link *guest = console->guest;
	struct pollfd fds[WATCH_COUNT + 1] = {
		[WATCH_INPUT] = { console->started ? console->input : -1, POLLIN, 0 },
		[WATCH_TAP] = { console->tap, POLLIN, 0 },
		[WATCH_SERVER] = { console->server, POLLIN, 0 },
		[WATCH_CLIENT] = channel_watch(&console->client),
	};
	int err;

	for (int i = 0; i < MACHINE_MOST_WATCHED; i++)
		fds[i].fd = -1;
	if (console->ops->watch)
		console->ops->watch(console->guest, fds);
	else
		deadline = MIN(deadline, guest->now(guest) - console->lead + TICK);
	err = interrupt_poll(fds, WATCH_COUNT, deadline);
	if (err)
		return err;
	serve_outside(console, fds);
	return guest->wait(guest, clock_now() + console->lead, &listener);
}

static int await_exit(struct console *console, int *status)
{
	const char *end = NULL;
	int err = 0;

	console->lead = console->guest->now(console->guest) - clock_now();
	console->guest->tell_agent(console->guest, "quit\n");
	while (!err && !(end = strstr(text_str(&console->kernel.text), ENDED)))
		err = poll_once(console, NEVER);
	if (err)
		return err;
	*status = (int)strtol(end + strlen(ENDED), NULL, 10);
	/* Pass on its last output and its last frames. */
	for (nsec_t until = clock_now() + 200 * MSEC; !err && clock_now() < until;)
		err = poll_once(console, until);
	return 0;
}

static int run_guest(struct console *console, const struct machine *machine, int *status,
		     struct error *error)
{
	struct text end = { 0 };
	int err = machine->ops->restore(machine, &console->guest, error);

	if (err)
		return err;
	err = await_exit(console, status);
	console->guest->close(console->guest);
	if (!console->kernel.report.title.len && !err)
		return 0;
	if (!console->kernel.report.title.len && err == -EINTR)
		return error_set(error, err, "interrupted");
	text_add_last_lines(&end, &console->kernel.text, LINES_SHOWN);
	error_set(error, -EIO, "the guest has %s. Its console ends:\n%s",
		  err ? "stopped" : "reported a fault", text_str(&end));
	text_free(&end);
	return -EIO;
}

int lab_run_command(struct lab *lab, const struct lab_options *options, int *status,
		    struct error *error)
{
	struct console console = { lab->machine.ops, .input = STDIN_FILENO, .tap = -1, .server = -1,
				   .client.fd = -1 };
	int err = options->tap ? open_tap(&console, options->tap, error) : 0;

	if (!err && options->socket)
		err = open_server(&console, options->socket, error);
	if (!err)
		err = run_guest(&console, &lab->machine, status, error);
	if (options->socket && console.server >= 0)
		unlink(options->socket);
	close(console.server);
	close(console.tap);
	channel_close(&console.client);
	kernel_log_free(&console.kernel);
	return err;
}
