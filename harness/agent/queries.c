// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "queries.h"

#include <endian.h>
#include <infiniband/sa.h>
#include <inttypes.h>
#include <rdma/ib_user_sa.h>

#include "address.h"
#include "endpoint.h"
#include "library.h"

/* The starts of the kernel's responses. */
struct address_response {
	uint64_t guid;
	uint8_t port_num, reserved;
	uint16_t pkey, source_size, destination_size;
	struct sockaddr_storage source, destination;
};

struct route_response {
	uint64_t guid;
	struct ib_user_path_rec path[2];
	struct sockaddr_in6 source, destination;
	uint32_t paths;
	uint8_t port_num;
};

struct path_response {
	uint32_t paths, reserved;
	struct ibv_path_data first;
};

static void report_ends(struct answer *answer, const void *source, const void *destination,
			uint64_t guid, unsigned int port_num)
{
	address_report(answer, "", source);
	address_report(answer, "peer_", destination);
	answer_add(answer, " gid=%d guid=0x%" PRIx64 " port_num=%u",
		   ((const struct sockaddr *)source)->sa_family == ADDRESS_FAMILY_IB, be64toh(guid),
		   port_num);
}

static void report_gids(struct answer *answer, const void *local, const void *remote, uint16_t pkey)
{
	address_report_gid(answer, "local_gid", local);
	address_report_gid(answer, "remote_gid", remote);
	answer_add(answer, " pkey=%u", be16toh(pkey));
}

/* The library's path record and the kernel's name their members alike. */
#define REPORT_PATH(answer, path)                                                           \
	answer_add(answer,                                                                  \
		   " mtu=%u traffic_class=%u hop_limit=%u sl=%u flow_label=%u lifetime=%u", \
		   (path)->mtu, (path)->traffic_class, (path)->hop_limit, (path)->sl,       \
		   be32toh((path)->flow_label), (path)->packet_life_time)

int call_query_addr(struct request *request)
{
	struct rdma_cm_id *id = request->endpoint->id;
	const struct rdma_ib_addr *ib = &id->route.addr.addr.ibaddr;

	report_ends(&request->answer, rdma_get_local_addr(id), rdma_get_peer_addr(id),
		    id->verbs ? ibv_get_device_guid(id->verbs->device) : 0, id->port_num);
	report_gids(&request->answer, &ib->sgid, &ib->dgid, ib->pkey);
	answer_add(&request->answer, " paths=%d", id->route.num_paths);
	if (id->route.num_paths)
		REPORT_PATH(&request->answer, id->route.path_rec);
	return 0;
}

static void report_packed_path(struct answer *answer, const struct ibv_path_record *path)
{
	uint32_t flow = be32toh(path->flowlabel_hoplimit);

	report_gids(answer, &path->sgid, &path->dgid, path->pkey);
	REPORT_PATH(answer, (&(struct ib_user_path_rec){ .mtu = path->mtu & 0x3f,
							 .traffic_class = path->tclass,
							 .hop_limit = flow,
							 .sl = be16toh(path->qosclass_sl) & 0xf,
							 .flow_label = htobe32(flow >> 8 & 0xfffff),
							 .packet_life_time =
								 path->packetlifetime & 0x3f }));
}

void queries_report_response(enum ucma_name name, const void *response, size_t len,
			     struct answer *answer)
{
	const struct address_response *ends = response;
	const struct route_response *route = response;
	const struct path_response *path = response;

	if (name == UCMA_QUERY_ADDR || name == UCMA_QUERY_GID) {
		report_ends(answer, &ends->source, &ends->destination, ends->guid, ends->port_num);
		answer_add(answer, " pkey=%u", be16toh(ends->pkey));
	}
	if (name == UCMA_QUERY_GID)
		answer_add(answer, " service_id=0x%" PRIx64,
			   be64toh(((const struct gid_address *)&ends->source)->service_id));
	if (name == UCMA_QUERY_ROUTE) {
		report_ends(answer, &route->source, &route->destination, route->guid,
			    route->port_num);
		report_gids(answer, route->path->sgid, route->path->dgid, route->path->pkey);
		answer_add(answer, " paths=%u", route->paths);
		REPORT_PATH(answer, route->path);
	}
	if (name == UCMA_QUERY_PATH)
		answer_add(answer, " paths=%u", path->paths);
	if (name == UCMA_QUERY_PATH && path->paths && len >= sizeof(*path))
		report_packed_path(answer, &path->first.path);
}

int call_query_addrinfo(struct request *request)
{
	int (*query)(struct rdma_cm_id *, struct rdma_addrinfo **) =
		library_find("rdma_query_addrinfo");
	struct rdma_addrinfo *info;

	if (!query)
		return -EOPNOTSUPP;
	if (query(request->endpoint->id, &info))
		return last_error();
	if (info->ai_dst_addr)
		address_report(&request->answer, "peer_", info->ai_dst_addr);
	rdma_freeaddrinfo(info);
	return 0;
}

int call_init_qp_attr(struct request *request)
{
	int (*read_attributes)(struct rdma_cm_id *, struct ibv_qp_attr *, int *) =
		library_find("rdma_init_qp_attr");
	struct ibv_qp_attr qp = { .qp_state = argument_number(&request->arguments, "state") };
	const struct ibv_global_route *route = &qp.ah_attr.grh;
	struct answer *answer = &request->answer;
	int mask;

	if (!read_attributes)
		return -EOPNOTSUPP;
	if (read_attributes(request->endpoint->id, &qp, &mask))
		return last_error();
	answer_add(answer, " mask=%d peer_qpn=%u send_psn=%u receive_psn=%u ird=%u ord=%u", mask,
		   qp.dest_qp_num, qp.sq_psn, qp.rq_psn, qp.max_dest_rd_atomic, qp.max_rd_atomic);
	answer_add(answer, " port_num=%u access=%u qkey=%u ack_timeout=%u", qp.port_num,
		   qp.qp_access_flags, qp.qkey, qp.timeout);
	answer_add(answer, " retry_count=%u rnr_retry_count=%u mtu=%d sl=%u", qp.retry_cnt,
		   qp.rnr_retry, qp.path_mtu, qp.ah_attr.sl);
	answer_add(answer, " traffic_class=%u hop_limit=%u flow_label=%u", route->traffic_class,
		   route->hop_limit, route->flow_label);
	address_report_gid(answer, "remote_gid", &route->dgid);
	return 0;
}

int call_get_remote_ece(struct request *request)
{
	int (*get)(struct rdma_cm_id *, uint32_t[3]) = library_find("rdma_get_remote_ece");
	uint32_t ece[3];

	if (!get)
		return -EOPNOTSUPP;
	if (get(request->endpoint->id, ece))
		return last_error();
	answer_add(&request->answer, " vendor_id=%u options=%u", ece[0], ece[1]);
	return 0;
}
