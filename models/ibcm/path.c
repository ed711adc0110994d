// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ibcm/path.h"

struct ibcm_path ibcm_path_read(const struct wire_msg *msg, bool alternate, bool sent)
{
#define FIELD(name) \
	(!alternate ? F_REQ_##name : msg->type == WIRE_LAP ? F_LAP_ALT_##name : F_REQ_ALT_##name)
	struct ip_addr senders = wire_get_address(msg, FIELD(LOCAL_GID));
	struct ip_addr receivers = wire_get_address(msg, FIELD(REMOTE_GID));
	uint16_t senders_lid = wire_get(msg, FIELD(LOCAL_LID));
	uint16_t receivers_lid = wire_get(msg, FIELD(REMOTE_LID));

	/* RoCE has no LIDs, so the GID says whether there is a path. */
	return (struct ibcm_path){
		.valid = !ip_addr_is_any(&senders),
		.own_gid = sent ? senders : receivers,
		.peer_gid = sent ? receivers : senders,
		.own_lid = sent ? senders_lid : receivers_lid,
		.peer_lid = sent ? receivers_lid : senders_lid,
		.flow_label = wire_get(msg, FIELD(FLOW_LABEL)),
		.traffic_class = wire_get(msg, FIELD(TRAFFIC_CLASS)),
		.hop_limit = wire_get(msg, FIELD(HOP_LIMIT)),
		.rate = wire_get(msg, FIELD(RATE)),
		.sl = wire_get(msg, FIELD(SL)),
		.ack_timeout = wire_get(msg, FIELD(ACK_TIMEOUT)),
	};
#undef FIELD
}
