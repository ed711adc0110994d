// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/qmp.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/clock.h"

#define ANSWER_LIMIT (60 * SEC)

static bool send_line(const struct qmp *qmp, char *line, int fd)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = { .room = { 0 } };
	struct iovec text = { line, strlen(line) };
	struct msghdr message = { .msg_iov = &text, .msg_iovlen = 1 };

	if (fd >= 0) {
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	}
	return sendmsg(qmp->fd, &message, MSG_NOSIGNAL) == (ssize_t)text.iov_len;
}

static json_t *read_object(struct qmp *qmp, nsec_t deadline)
{
	struct pollfd readable = { .fd = qmp->fd, .events = POLLIN };
	const char *end;
	char block[4096];
	json_t *object;

	while (!(end = strchr(text_str(&qmp->input), '\n'))) {
		int ready = poll(&readable, 1, clock_milliseconds_until(deadline));
		ssize_t len = ready > 0 ? read(qmp->fd, block, sizeof(block)) : ready;

		if (len > 0)
			text_add_raw(&qmp->input, block, len);
		else if (!len || errno != EINTR)
			return NULL;
	}
	object = json_loadb(qmp->input.chars, end - qmp->input.chars, 0, NULL);
	text_drop_front(&qmp->input, end + 1 - qmp->input.chars);
	return object;
}

json_t *qmp_ask(struct qmp *qmp, const char *command, const char *arguments, int fd,
		struct text *why)
{
	char *line = text_format("{\"execute\": \"%s\", \"arguments\": %s}\n", command,
				 arguments ? arguments : "{}");
	nsec_t deadline = clock_now() + ANSWER_LIMIT;
	bool sent = send_line(qmp, line, fd);
	json_t *object;

	free(line);
	/* The greeting and events come in between. */
	while (sent && (object = read_object(qmp, deadline))) {
		json_t *result = json_incref(json_object_get(object, "return"));
		const char *error = json_string_value(
			json_object_get(json_object_get(object, "error"), "desc"));
		bool answered = result || error;

		if (error)
			text_add(why, "QEMU refused '%s': %s", command, error);
		json_decref(object);
		if (answered)
			return result;
	}
	text_add(why, "QEMU did not answer '%s'", command);
	return NULL;
}

int qmp_do(struct qmp *qmp, const char *command, const char *arguments, int fd, struct text *why)
{
	json_t *result = qmp_ask(qmp, command, arguments, fd, why);
	int err = result ? 0 : -EIO;

	json_decref(result);
	return err;
}
