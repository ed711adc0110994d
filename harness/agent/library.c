// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#undef _FORTIFY_SOURCE
#include "library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "request.h"
#include "ucma_abi.h"

/* The command that this thread has kept from the kernel. */
static __thread struct {
	const struct ucma_command *wanted;
	int fd;
	uint32_t handle;
} held;

void *library_find(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}

/* librdmacm calls this in place of the C library's. A held command has an empty response. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t write(int fd, const void *bytes, size_t len)
{
	const char *body = (const char *)bytes + UCMA_HEADER_SIZE;
	void *response;

	if (!held.wanted || fd != held.fd)
		return syscall(SYS_write, fd, bytes, len);
	memcpy(&held.handle, body + held.wanted->id.at, sizeof(held.handle));
	if (held.wanted->out) {
		memcpy(&response, body, sizeof(response));
		memset(response, 0, held.wanted->out);
	}
	held.wanted = NULL;
	return (ssize_t)len;
}

/*
 * The providers call this in place of the C library's. In virtual time, a thread that spins keeps
 * the lock's holder from ever running again.
 */
int pthread_spin_lock(pthread_spinlock_t *lock)
{
	while (pthread_spin_trylock(lock))
		usleep(1000);
	return 0;
}

static void hold(const struct rdma_cm_id *id, enum ucma_name name)
{
	held.wanted = &ucma_commands[name];
	held.fd = id->channel->fd;
}

uint32_t library_handle_of(struct rdma_cm_id *id)
{
	hold(id, UCMA_NOTIFY);
	rdma_notify(id, IBV_EVENT_COMM_EST);
	return held.handle;
}

int library_forget_id(struct rdma_cm_id *id)
{
	hold(id, UCMA_DESTROY_ID);
	return result_of(rdma_destroy_id(id));
}
