// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/path.h"

/* An alternate path's fields are called like the primary's, behind this. */
#define PREFIX "alt_"

struct ibcm_path ibcm_path_read(const struct wire_msg *msg, bool alternate, bool sent)
{
#define FIELD(name) wire_field_in(msg, alternate ? PREFIX name : (name))
	struct ip_addr senders = wire_get_address(msg, FIELD("local_gid"));
	struct ip_addr receivers = wire_get_address(msg, FIELD("remote_gid"));
	uint16_t senders_lid = wire_get(msg, FIELD("local_lid"));
	uint16_t receivers_lid = wire_get(msg, FIELD("remote_lid"));

	/* RoCE has no LIDs, so the GID says whether there is a path. */
	return (struct ibcm_path){
		.valid = !ip_addr_is_any(&senders),
		.own_gid = sent ? senders : receivers,
		.peer_gid = sent ? receivers : senders,
		.own_lid = sent ? senders_lid : receivers_lid,
		.peer_lid = sent ? receivers_lid : senders_lid,
		.flow_label = wire_get(msg, FIELD("flow_label")),
		.traffic_class = wire_get(msg, FIELD("traffic_class")),
		.hop_limit = wire_get(msg, FIELD("hop_limit")),
		.rate = wire_get(msg, FIELD("rate")),
		.sl = wire_get(msg, FIELD("sl")),
		.ack_timeout = wire_get(msg, FIELD("ack_timeout")),
	};
#undef FIELD
}
