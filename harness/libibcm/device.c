// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "device.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLASS "/sys/class/infiniband_cm/"
#define OLDEST_ABI 4
#define NAME_SIZE 80

static int read_word(const char *path, char word[NAME_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : read(fd, word, NAME_SIZE - 1);

	if (fd >= 0)
		close(fd);
	if (len < 0)
		return -1;
	word[len] = '\0';
	word[strcspn(word, "\n")] = '\0';
	return 0;
}

static int open_node(const char *device_name)
{
	char path[NAME_SIZE], name[NAME_SIZE];

	for (int index = 0; index < UCM_MAX_DEVICES; index++) {
		snprintf(path, sizeof(path), CLASS "ucm%d/ibdev", index);
		if (read_word(path, name) || strcmp(name, device_name) != 0)
			continue;
		snprintf(path, sizeof(path), "/dev/infiniband/ucm%d", index);
		return open(path, O_RDWR | O_CLOEXEC);
	}
	return ucm_fail(ENODEV);
}

struct ib_cm_device *ib_cm_open_device(struct ibv_context *device_context)
{
	char word[NAME_SIZE];
	long version =
		read_word(CLASS "abi_version", word) ? UCM_ABI_VERSION : strtol(word, NULL, 10);
	int fd = version < OLDEST_ABI || version > UCM_ABI_VERSION ? ucm_fail(EPROTONOSUPPORT)
		 : device_context ? open_node(device_context->device->name)
				  : ucm_fail(EINVAL);
	struct ucm_device *device = fd < 0 ? NULL : malloc(sizeof(*device));

	if (!device) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	*device = (struct ucm_device){ { device_context, fd },
				       (int)version,
				       PTHREAD_MUTEX_INITIALIZER,
				       PTHREAD_COND_INITIALIZER };
	return &device->outer;
}

void ib_cm_close_device(struct ib_cm_device *device)
{
	close(device->fd);
	free(device);
}

int ucm_write(const struct ib_cm_device *device, enum ucm_command command, const void *input,
	      size_t size, size_t reply_size)
{
	struct {
		struct ucm_header header;
		struct ucm_req longest;
	} message = { { command, size, reply_size } };
	ssize_t len;

	memcpy(&message.longest, input, size);
	len = write(device->fd, &message, sizeof(message.header) + size);
	if (len < 0)
		return -1;
	return (size_t)len == sizeof(message.header) + size ? 0 : ucm_fail(ENODATA);
}

int ib_cm_create_id(struct ib_cm_device *device, struct ib_cm_id **cm_id, void *context)
{
	struct ucm_id *id = calloc(1, sizeof(*id));
	struct ucm_create_id input;

	if (!id)
		return -1;
	id->outer = (struct ib_cm_id){ context, device };
	input = (struct ucm_create_id){ ucm_address(id), ucm_address(&id->outer.handle) };
	if (ucm_write(device, UCM_CREATE_ID, &input, sizeof(input), sizeof(id->outer.handle))) {
		free(id);
		return -1;
	}
	*cm_id = &id->outer;
	return 0;
}

/* Takes an id off the device's list of requests, if it is on it. */
static void unlink_request(struct ucm_id *id)
{
	if (!id->link)
		return;
	*id->link = id->next;
	if (id->next)
		id->next->link = id->link;
	id->link = NULL;
}

int ib_cm_destroy_id(struct ib_cm_id *cm_id)
{
	struct ucm_device *device = ucm_device_of(cm_id);
	struct ucm_id *id = (struct ucm_id *)cm_id;
	uint32_t reported = 0;
	struct ucm_query input = { ucm_address(&reported), cm_id->handle };

	if (ucm_write(cm_id->device, UCM_DESTROY_ID, &input, sizeof(input), sizeof(reported)))
		return -1;
	pthread_mutex_lock(&device->lock);
	while (id->acknowledged < reported)
		pthread_cond_wait(&device->changed, &device->lock);
	unlink_request(id);
	pthread_mutex_unlock(&device->lock);
	free(id);
	return 0;
}
