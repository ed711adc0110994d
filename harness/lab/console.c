// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A guest that runs the user's command, with our standard streams, and its cable plugged in
 * somewhere. */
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
#include "instruments/kernel_watch.h"
#include "lab/lab.h"
#include "os/clock.h"
#include "os/interrupt.h"

#define ENDED "rdmadrill: the command has exited with status "
#define LINES_SHOWN 60

enum {
	WATCH_INPUT = CHANNEL_COUNT,
	WATCH_TAP,
	WATCH_SERVER,
	WATCH_CLIENT,
	WATCH_COUNT
};

struct console {
	struct guest *guest;
	struct kernel_watch kernel;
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
	struct link *link = &((struct console *)owner)->guest->link;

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
	fwrite(start, 1, len - (start - chars), stdout);
	fflush(stdout);
}

static void on_console(void *owner, const char *chars, size_t len)
{
	kernel_watch_console(&((struct console *)owner)->kernel, chars, len);
}

static int open_tap(const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd = open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK);

	strncpy(request.ifr_name, name, IFNAMSIZ - 1);
	if (fd >= 0 && !ioctl(fd, TUNSETIFF, &request))
		return fd;
	fprintf(stderr, "rdmadrill: cannot attach to the TAP device %s: %s\n", name,
		strerror(errno));
	close(fd);
	return -1;
}

static int open_server(const char *path)
{
	struct sockaddr_un address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct stat old;

	if (!lstat(path, &old) && S_ISSOCK(old.st_mode))
		unlink(path);
	strncpy(address.sun_path, path, sizeof(address.sun_path) - 1);
	errno = ENAMETOOLONG;
	if (strlen(path) < sizeof(address.sun_path) &&
	    !bind(fd, (struct sockaddr *)&address, sizeof(address)) && !listen(fd, 1))
		return fd;
	fprintf(stderr, "rdmadrill: cannot listen on %s: %s\n", path, strerror(errno));
	close(fd);
	return -1;
}

static void serve_outside(struct console *console, const struct pollfd *fds)
{
	uint8_t block[NET_MAX_FRAME];
	ssize_t len;

	if (fds[WATCH_INPUT].revents) {
		len = read(console->input, block, sizeof(block));
		channel_send(&console->guest->channels[CHANNEL_AGENT], block, MAX(len, 0));
		console->input = len > 0 ? console->input : -1;
	}
	while (fds[WATCH_TAP].revents && (len = read(console->tap, block, sizeof(block))) > 0)
		to_guest(console, block, len);
	if (fds[WATCH_CLIENT].revents &&
	    channel_serve_frames(&console->client,
				 &(struct link_listener){ to_guest, .owner = console }) < 0)
		channel_close(&console->client);
	if (fds[WATCH_SERVER].revents) {
		channel_close(&console->client);
		console->client.fd = accept4(console->server, NULL, NULL, SOCK_CLOEXEC);
	}
}

static int pump(struct console *console, nsec_t deadline)
{
	const struct link_listener listener = { from_guest, on_output, on_console, console };
	struct pollfd fds[WATCH_COUNT + 1] = {
		[WATCH_INPUT] = { console->started ? console->input : -1, POLLIN, 0 },
		[WATCH_TAP] = { console->tap, POLLIN, 0 },
		[WATCH_SERVER] = { console->server, POLLIN, 0 },
		[WATCH_CLIENT] = channel_watch(&console->client),
	};
	int err;

	guest_watch(console->guest, fds);
	err = interrupt_poll(fds, WATCH_COUNT, deadline);
	if (err)
		return err;
	serve_outside(console, fds);
	return console->guest->link.wait(&console->guest->link, 0, &listener);
}

/* Returns the command's exit status, or a negative errno. */
static int attend(struct console *console)
{
	const char *end = NULL;
	int err = 0, status;

	console->guest->link.tell_agent(&console->guest->link, "quit\n");
	while (!err && !(end = strstr(text_str(&console->kernel.log), ENDED)))
		err = pump(console, NEVER);
	status = err ? err : (int)strtol(end + strlen(ENDED), NULL, 10);
	/* Its last output, and the frames of its last moments. */
	for (nsec_t until = clock_now() + 200 * MSEC; !err && clock_now() < until;)
		err = pump(console, until);
	return status;
}

int lab_run_command(struct lab *lab, const struct lab_options *options)
{
	struct console console = { .input = STDIN_FILENO,
				   .tap = options->tap ? open_tap(options->tap) : -1,
				   .server = options->socket ? open_server(options->socket) : -1,
				   .client.fd = -1 };
	struct text why = { 0 };
	int status = -EIO;

	if ((!options->tap || console.tap >= 0) && (!options->socket || console.server >= 0))
		console.guest = guest_restore(&lab->machine, &why);
	if (console.guest) {
		status = attend(&console);
		guest_end(&console.guest->link);
	}
	if (console.kernel.fault.len || (console.guest && status < 0 && status != -EINTR)) {
		text_add(&why, "the guest has %s. Its console ends:\n",
			 status < 0 ? "stopped" : "reported a fault");
		text_add_last_lines(&why, &console.kernel.log, LINES_SHOWN);
		status = -EIO;
	}
	if (why.len)
		fprintf(stderr, "rdmadrill: %s\n", text_str(&why));
	if (options->socket && console.server >= 0)
		unlink(options->socket);
	close(console.server);
	close(console.tap);
	channel_close(&console.client);
	kernel_watch_free(&console.kernel);
	text_free(&why);
	return status;
}
