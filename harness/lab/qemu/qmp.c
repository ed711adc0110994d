// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "lab/qemu/qmp.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/clock.h"

#define ANSWER_TIMEOUT (60 * SEC)

static int send_line(const struct qmp *qmp, char *line, int fd)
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
	return sendmsg(qmp->fd, &message, MSG_NOSIGNAL) == (ssize_t)text.iov_len ? 0 : -EIO;
}

static int read_object(struct qmp *qmp, nsec_t deadline, json_t **object)
{
	struct pollfd readable = { .fd = qmp->fd, .events = POLLIN };
	const char *end;
	char block[4096];

	while (!(end = strchr(text_str(&qmp->input), '\n'))) {
		int ready = poll(&readable, 1, clock_milliseconds_until(deadline));
		ssize_t len = ready > 0 ? read(qmp->fd, block, sizeof(block)) : ready;

		if (len > 0)
			text_add_raw(&qmp->input, block, len);
		else if (!len || errno != EINTR)
			return -EIO;
	}
	*object = json_loadb(qmp->input.chars, end - qmp->input.chars, 0, NULL);
	text_drop_front(&qmp->input, end + 1 - qmp->input.chars);
	return *object ? 0 : -EBADMSG;
}

static int transact(struct qmp *qmp, const char *command, const char *arguments, int fd,
		    json_t **result, struct error *error)
{
	char *line = text_format("{\"execute\": \"%s\", \"arguments\": %s}\n", command,
				 arguments ? arguments : "{}");
	nsec_t deadline = clock_now() + ANSWER_TIMEOUT;
	int err = send_line(qmp, line, fd);
	json_t *object;

	free(line);
	*result = NULL;
	/* The greeting and events come in between. */
	while (!err && !(err = read_object(qmp, deadline, &object))) {
		const char *refusal = json_string_value(
			json_object_get(json_object_get(object, "error"), "desc"));

		if (refusal)
			err = error_set(error, -EIO, "QEMU refused '%s': %s", command, refusal);
		else
			*result = json_incref(json_object_get(object, "return"));
		json_decref(object);
		if (err || *result)
			return err;
	}
	return error_set(error, -EIO, "QEMU did not answer '%s'", command);
}

int qmp_execute(struct qmp *qmp, const char *command, const char *arguments, int fd,
		struct error *error)
{
	json_t *result;
	int err = transact(qmp, command, arguments, fd, &result, error);

	json_decref(result);
	return err;
}

int qmp_query(struct qmp *qmp, const char *command, json_t **result, struct error *error)
{
	return transact(qmp, command, NULL, -1, result, error);
}
