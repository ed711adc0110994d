// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The character device of each RDMA device that has an InfiniBand CM. */
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <rdma/ib.h>

#include "commands.h"
#include "events.h"

#define FIRST_NUMBER MKDEV(231, 224)

static DEFINE_IDA(indices);
static struct ib_client client;

static void destroy_all_ids(struct ucm_file *file)
{
	unsigned long handle;
	struct ucm_id *id;

	xa_for_each(&file->ids, handle, id)
		ucm_destroy_id(id);
}

static int open_file(struct inode *inode, struct file *filp)
{
	struct ucm_device *device = container_of(inode->i_cdev, struct ucm_device, cdev);
	struct ucm_file *file = kzalloc(sizeof(*file), GFP_KERNEL);

	if (!file)
		return -ENOMEM;
	file->device = device;
	mutex_init(&file->commands);
	xa_init_flags(&file->ids, XA_FLAGS_ALLOC);
	spin_lock_init(&file->queue_lock);
	INIT_LIST_HEAD(&file->queue);
	init_waitqueue_head(&file->readable);
	down_write(&device->presence);
	list_add(&file->link, &device->files);
	up_write(&device->presence);
	filp->private_data = file;
	return stream_open(inode, filp);
}

static int release_file(struct inode *inode, struct file *filp)
{
	struct ucm_file *file = filp->private_data;

	down_write(&file->device->presence);
	destroy_all_ids(file);
	list_del(&file->link);
	up_write(&file->device->presence);
	xa_destroy(&file->ids);
	kfree(file);
	return 0;
}

static bool is_readable(struct ucm_file *file)
{
	return READ_ONCE(file->queued) || !READ_ONCE(file->device->ib);
}

static int run_locked(struct ucm_file *file, const struct ucm_header *header,
		      const void __user *input)
{
	int err;

	down_read(&file->device->presence);
	err = file->device->ib ? mutex_lock_killable(&file->commands) : -ENODEV;
	if (!err) {
		err = ucm_run_command(file, header, input);
		mutex_unlock(&file->commands);
	}
	up_read(&file->device->presence);
	return err;
}

static ssize_t write_command(struct file *filp, const char __user *bytes, size_t len,
			     loff_t *offset)
{
	struct ucm_file *file = filp->private_data;
	struct ucm_header header;
	int err;

	/*
	 * A command holds addresses, so a privileged program must not be tricked into writing one.
	 */
	if (!ib_safe_file_access(filp))
		return -EACCES;
	if (len < sizeof(header))
		return -EINVAL;
	if (copy_from_user(&header, bytes, sizeof(header)))
		return -EFAULT;
	if (header.in > len - sizeof(header))
		return -EINVAL;
	while ((err = run_locked(file, &header, bytes + sizeof(header))) == -EAGAIN &&
	       header.command == UCM_EVENT && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(file->readable, is_readable(file)))
			return -ERESTARTSYS;
	return err ? (ssize_t)err : (ssize_t)len;
}

static __poll_t poll_file(struct file *filp, poll_table *wait)
{
	struct ucm_file *file = filp->private_data;

	poll_wait(filp, &file->readable, wait);
	return is_readable(file) ? EPOLLIN | EPOLLRDNORM : 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = open_file,
	.release = release_file,
	.write = write_command,
	.poll = poll_file,
};

/* Removal waits for this attribute's readers before it clears `ib`. */
static ssize_t ibdev_show(struct device *node, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n",
			  dev_name(&container_of(node, struct ucm_device, node)->ib->dev));
}

static DEVICE_ATTR_RO(ibdev);
static struct attribute *node_attrs[] = { &dev_attr_ibdev.attr, NULL };
ATTRIBUTE_GROUPS(node);

static char *name_node(const struct device *node, umode_t *mode)
{
	if (mode)
		*mode = 0666;
	return kasprintf(GFP_KERNEL, "infiniband/%s", dev_name(node));
}

/* The cast is for kernels before 6.2, whose `node` is not const. */
static struct class class = { .name = "infiniband_cm", .devnode = (void *)name_node };
static CLASS_ATTR_STRING(abi_version, 0444, __stringify(UCM_ABI_VERSION));

static void free_device(struct device *node)
{
	ida_free(&indices, node->devt - FIRST_NUMBER);
	kfree(container_of(node, struct ucm_device, node));
}

static int add_device(struct ib_device *ib)
{
	struct ucm_device *device;
	int index, err;

	if (!rdma_cap_ib_cm(ib, rdma_start_port(ib)))
		return -EOPNOTSUPP;
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	index = device ? ida_alloc_max(&indices, UCM_MAX_DEVICES - 1, GFP_KERNEL) : -ENOMEM;
	if (index < 0) {
		kfree(device);
		return index;
	}
	device->ib = ib;
	init_rwsem(&device->presence);
	INIT_LIST_HEAD(&device->files);
	device_initialize(&device->node);
	device->node.class = &class;
	device->node.parent = ib->dev.parent;
	device->node.devt = FIRST_NUMBER + index;
	device->node.groups = node_groups;
	device->node.release = free_device;
	cdev_init(&device->cdev, &operations);
	device->cdev.owner = THIS_MODULE;
	err = dev_set_name(&device->node, "ucm%d", index);
	if (!err)
		err = cdev_device_add(&device->cdev, &device->node);
	if (err)
		put_device(&device->node);
	else
		ib_set_client_data(ib, &client, device);
	return err;
}

/* An open file keeps the device's memory, through the cdev, but loses its ids. */
static void remove_device(struct ib_device *ib, void *data)
{
	struct ucm_device *device = data;
	struct ucm_file *file;

	cdev_device_del(&device->cdev, &device->node);
	down_write(&device->presence);
	WRITE_ONCE(device->ib, NULL);
	list_for_each_entry(file, &device->files, link) {
		destroy_all_ids(file);
		wake_up_all(&file->readable);
	}
	up_write(&device->presence);
	put_device(&device->node);
}

static struct ib_client client = { .name = "ucm", .add = add_device, .remove = remove_device };

static int __init start(void)
{
	int err = register_chrdev_region(FIRST_NUMBER, UCM_MAX_DEVICES, class.name);

	if (err)
		return err;
	err = class_register(&class);
	if (err)
		goto numbers;
	err = class_create_file(&class, &class_attr_abi_version.attr);
	if (!err)
		err = ib_register_client(&client);
	if (!err)
		return 0;
	class_unregister(&class);
numbers:
	unregister_chrdev_region(FIRST_NUMBER, UCM_MAX_DEVICES);
	return err;
}

static void __exit stop(void)
{
	ib_unregister_client(&client);
	class_remove_file(&class, &class_attr_abi_version.attr);
	class_unregister(&class);
	unregister_chrdev_region(FIRST_NUMBER, UCM_MAX_DEVICES);
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION("The ucm ABI, for rdmadrill's guest");
MODULE_LICENSE("Dual BSD/GPL");
