// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The ABI's path is an InfiniBand one. On RoCE it lacks the GID's type, the interface and the MAC.
 */
#include <linux/uaccess.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "paths.h"

#define LONGEST_LIFETIME 30
#define RESOLVE_TRIES 30
#define RESOLVE_MILLISECONDS 100

struct resolution {
	struct completion done;
	int status;
};

static void on_resolved(int status, struct sockaddr *source, struct rdma_dev_addr *address,
			void *context)
{
	struct resolution *resolution = context;

	resolution->status = status;
	complete(&resolution->done);
}

/* In short tries, since an ARP reply that comes very fast is noticed only at the timeout. */
static int resolve_mac(struct ucm_path *path)
{
	struct resolution resolution = { .status = -ETIMEDOUT };
	struct sockaddr_storage source, destination;
	struct rdma_dev_addr address;

	rdma_gid2ip((struct sockaddr *)&source, &path->record.sgid);
	rdma_gid2ip((struct sockaddr *)&destination, &path->record.dgid);
	for (int i = 0; i < RESOLVE_TRIES && resolution.status == -ETIMEDOUT; i++) {
		int err;

		address = (struct rdma_dev_addr){ .net = &init_net, .sgid_attr = path->source };
		init_completion(&resolution.done);
		err = rdma_resolve_ip((struct sockaddr *)&source, (struct sockaddr *)&destination,
				      &address, RESOLVE_MILLISECONDS, on_resolved, true,
				      &resolution);
		if (err)
			return err;
		wait_for_completion(&resolution.done);
	}
	if (resolution.status)
		return resolution.status;
	sa_path_set_dmac(&path->record, address.dst_dev_addr);
	path->record.roce.route_resolved = true;
	return 0;
}

static int find_source(struct ucm_path *path, struct ib_device *device)
{
	u32 port;

	rdma_for_each_port(device, port) {
		enum ib_gid_type type = IB_GID_TYPE_IB;
		const struct ib_gid_attr *source;

		if (rdma_protocol_roce(device, port))
			type = rdma_protocol_roce_udp_encap(device, port)
				       ? IB_GID_TYPE_ROCE_UDP_ENCAP
				       : IB_GID_TYPE_ROCE;
		source = rdma_find_gid_by_port(device, &path->record.sgid, type, port, NULL);
		if (IS_ERR(source))
			continue;
		path->source = source;
		if (!rdma_protocol_roce(device, port))
			return 0;
		memset(&path->record.ib, 0, sizeof(path->record.ib));
		path->record.rec_type = sa_conv_gid_to_pathrec_type(type);
		return resolve_mac(path);
	}
	return -EADDRNOTAVAIL;
}

int ucm_path_read(struct ucm_path *path, struct ib_device *device, u64 address)
{
	struct ib_user_path_rec user;

	*path = (struct ucm_path){};
	if (copy_from_user(&user, u64_to_user_ptr(address), sizeof(user)))
		return -EFAULT;
	if (user.mtu < IB_MTU_256 || user.mtu > IB_MTU_4096 || user.sl > 15 || user.rate > 63 ||
	    user.packet_life_time > LONGEST_LIFETIME ||
	    be32_to_cpu(user.flow_label) > IB_GRH_FLOWLABEL_MASK)
		return -EINVAL;
	path->record = (struct sa_path_rec){
		.rec_type = SA_PATH_REC_TYPE_IB,
		.ib = { .dlid = user.dlid, .slid = user.slid },
		.flow_label = user.flow_label,
		.hop_limit = user.hop_limit,
		.traffic_class = user.traffic_class,
		.reversible = !!user.reversible,
		.pkey = user.pkey,
		.sl = user.sl,
		.mtu = user.mtu,
		.rate = user.rate,
		.packet_life_time = user.packet_life_time,
	};
	memcpy(path->record.sgid.raw, user.sgid, sizeof(user.sgid));
	memcpy(path->record.dgid.raw, user.dgid, sizeof(user.dgid));
	return find_source(path, device);
}

void ucm_path_release(struct ucm_path *path)
{
	if (path->source)
		rdma_put_gid_attr(path->source);
}
