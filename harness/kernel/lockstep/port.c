// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* /dev/lockstep, on which the agent talks to the host. */
#include "port.h"

#include <linux/miscdevice.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "exchange.h"

struct chunk {
	struct list_head list;
	size_t len, taken;
	u8 bytes[];
};

static LIST_HEAD(unread);
static DECLARE_WAIT_QUEUE_HEAD(readers);
static DEFINE_MUTEX(reading);
static DEFINE_MUTEX(writing);

/* The kernel runs on one CPU and is not preempted, so the list needs no lock against this. */
void port_receive(const void *bytes, size_t len)
{
	struct chunk *chunk = kmalloc(struct_size(chunk, bytes, len), GFP_KERNEL | __GFP_NOFAIL);

	*chunk = (struct chunk){ .len = len };
	memcpy(chunk->bytes, bytes, len);
	list_add_tail(&chunk->list, &unread);
	wake_up_interruptible(&readers);
}

static ssize_t port_read(struct file *file, char __user *bytes, size_t size, loff_t *unused)
{
	struct chunk *chunk;

	if (mutex_lock_interruptible(&reading))
		return -ERESTARTSYS;
	if (wait_event_interruptible(readers, !list_empty(&unread))) {
		mutex_unlock(&reading);
		return -ERESTARTSYS;
	}
	chunk = list_first_entry(&unread, struct chunk, list);
	size = min(size, chunk->len - chunk->taken);
	size -= copy_to_user(bytes, chunk->bytes + chunk->taken, size);
	chunk->taken += size;
	if (chunk->taken == chunk->len) {
		list_del(&chunk->list);
		kfree(chunk);
	}
	mutex_unlock(&reading);
	return size ?: -EFAULT;
}

static ssize_t port_write(struct file *file, const char __user *bytes, size_t len, loff_t *unused)
{
	static u8 body[LOCKSTEP_LONGEST_BODY];

	guard(mutex)(&writing);
	len = min(len, sizeof(body));
	if (copy_from_user(body, bytes, len))
		return -EFAULT;
	exchange_send(LOCKSTEP_PORT, body, len);
	return len;
}

static __poll_t port_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &readers, table);
	return EPOLLOUT | (list_empty(&unread) ? 0 : EPOLLIN);
}

int port_start(void)
{
	static const struct file_operations ops = {
		.open = stream_open, .read = port_read, .write = port_write, .poll = port_poll
	};
	static struct miscdevice device = { .minor = MISC_DYNAMIC_MINOR,
					    .name = "lockstep",
					    .fops = &ops };

	return misc_register(&device);
}
