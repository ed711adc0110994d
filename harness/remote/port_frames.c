// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "remote/port_frames.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "os/channel.h"
#include "remote/address.h"

struct frames_port {
	struct port port;
	struct channel channel;
};

static void send_frame(struct port *port, const uint8_t *frame, size_t len)
{
	channel_send_frame(&((struct frames_port *)port)->channel, frame, len);
}

static struct pollfd watch(struct port *port, nsec_t *deadline)
{
	return channel_watch(&((struct frames_port *)port)->channel);
}

static int serve(struct port *port, const struct link_listener *listener)
{
	int got = channel_serve_frames(&((struct frames_port *)port)->channel, listener->on_frame,
				       listener->owner);

	return got == -EPIPE ? -EHOSTDOWN : MIN(got, 0);
}

static void close_port(struct port *port)
{
	channel_close(&((struct frames_port *)port)->channel);
	free(port);
}

static int connect_to(const struct sockaddr *address, socklen_t len)
{
	int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), err;

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ .tv_sec = 10 },
		   sizeof(struct timeval));
	if (!connect(fd, address, len))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

static int connect_by_name(const struct target_file *file)
{
	struct sockaddr_un local = { AF_UNIX };
	struct socket_address address;
	struct ip_endpoint endpoint;
	char *path;
	size_t len;

	if (!ip_endpoint_parse(&endpoint, file->socket)) {
		address = socket_address_of(&endpoint);
		return connect_to(&address.any, address.len);
	}
	path = *file->socket == '/' ? alloc_string(file->socket)
				    : text_format("%s/%s", file->directory, file->socket);
	len = strlen(path);
	memcpy(local.sun_path, path, MIN(len, sizeof(local.sun_path)));
	free(path);
	return len < sizeof(local.sun_path) ? connect_to((struct sockaddr *)&local, sizeof(local))
					    : -ENAMETOOLONG;
}

int port_open_frames(const struct target_file *file, struct port **opened, struct error *error)
{
	struct frames_port frames = { { send_frame, watch, serve, close_port },
				      { connect_by_name(file) } };

	if (frames.channel.fd < 0)
		return error_set(error, frames.channel.fd,
				 "cannot connect to %s: %s. Start the simulator first, or from the "
				 "setup command",
				 file->socket, strerror(-frames.channel.fd));
	*opened = alloc_copy(&frames, sizeof(frames));
	return 0;
}
