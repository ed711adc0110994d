// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "matrix/id_states.h"

#define IN(state) RDMACM_IN_##state
#define DEVICE ID_HAS_DEVICE
#define DATAGRAM (ID_HAS_DEVICE | ID_IS_DATAGRAM)
#define RESULT (ID_HAS_DEVICE | ID_IS_ONLY_A_RESULT)
#define NONE ""

#define NOBODY "192.0.2.77"
#define LISTEN "call   rdma_listen\n"
#define RESOLVE_ADDR "call   resolve_addr\nevent  addr_resolved status=0\n"
#define RESOLVE_ROUTE "call   resolve_route\nevent  route_resolved status=0\n"
#define SERVED "peer: use ../../served.part\n"
#define SIDR_SERVED "peer: use ../../sidr-served.part\n"

/* clang-format off */
const struct id_state id_states[] = {
	{ "idle", IN(IDLE), 0, NULL, "bound", { "call   create_id\n" } },
	{ "bind-failed", IN(IDLE), 0, "idle", "bound",
	  { "call   bind_addr address=$tester.address -> error!=0\n" } },
	{ "port-taken", IN(IDLE), 0, "idle", "addr-resolved",
	  { "call   listen\ncall   bind_addr port=$device.port -> error!=0\ncall   unlisten\n" } },
	{ "bound", IN(BOUND), DEVICE, "idle", "listening", { "call   bind_addr\n" } },
	{ "bound-by-ip", IN(BOUND), RESULT, "idle", "listening",
	  { "call   ucma command=bind_ip address=$device.address\n" } },
	{ "wildcard", IN(BOUND), 0, "idle", "wildcard-listening",
	  { "call   bind_addr address=0.0.0.0\n" } },
	{ "listen-failed", IN(BOUND), DEVICE, "idle", "listening",
	  { "call   set_option reuseaddr=1\ncall   bind_addr as shared\n"
	    "other: call create_id\nother: call set_option reuseaddr=1\n"
	    "other: call bind_addr port=$shared.port\n"
	    "call   rdma_listen -> error!=0\nother: call destroy\n" } },
	{ "listening", IN(LISTEN), DEVICE, "bound", NULL, { LISTEN }, { SERVED } },
	{ "wildcard-listening", IN(LISTEN), 0, "wildcard", NULL, { LISTEN }, { SERVED } },

	{ "addr-query", IN(ADDR_QUERY), 0, "idle", NULL,
	  { "needs  segment\ncall   resolve_addr address=" NOBODY " timeout=600000\n" } },
	{ "addr-failed", IN(BOUND), 0, "idle", "addr-resolved",
	  { "needs  segment\ncall   resolve_addr address=" NOBODY " timeout=1\n"
	    "event  addr_error status<0\n" } },
	{ "addr-resolved", IN(ADDR_RESOLVED), DEVICE, "idle", "route-resolved", { RESOLVE_ADDR } },
	{ "resolved-by-ip", IN(ADDR_RESOLVED), RESULT, "idle", "route-resolved",
	  { "call   ucma command=resolve_ip address=$tester.address port=$tester.port\n"
	    "event  addr_resolved status=0\n" } },
	{ "route-failed", IN(ADDR_RESOLVED), DEVICE, "addr-resolved", "route-resolved",
	  { "call   resolve_route timeout=0 -> error!=0\n" } },
	{ "route-resolved", IN(ROUTE_RESOLVED), DEVICE, "addr-resolved", "connecting",
	  { RESOLVE_ROUTE } },
	{ "path-set", IN(ROUTE_RESOLVED), RESULT, "addr-resolved", "connecting",
	  { "call   set_option path_mtu=1\nevent  route_resolved status=0\n" } },
	{ "connect-failed", IN(ROUTE_RESOLVED), DEVICE, "route-resolved", "connecting",
	  { "call   rdma_connect private=pattern(57) -> error!=0\n",
	    "call   rdma_connect -> error!=0\n" } },
	{ "connecting", IN(CONNECTING), DEVICE, "route-resolved", "connected",
	  { "call   rdma_connect\nrecv   REQ\n",
	    "call   create_qp\ncall   rdma_connect\nrecv   MPA_REQ\n" } },
	{ "responded", IN(RESPONDED), DEVICE, "connecting", "established",
	  { "send   REP\nevent  connect_response\n", NONE } },
	{ "established", IN(ESTABLISHED), RESULT, "responded", "disconnected",
	  { "call   establish\nrecv   RTU\n", NONE } },
	{ "connected", IN(ESTABLISHED), DEVICE, "connecting", "disconnected",
	  { "send   REP\nevent  connect_response\ncall   establish\nrecv   RTU\n",
	    "send   MPA_REP as rep\nuse    ../../rtr.part\nevent  established status=0\n" } },
	{ "rejected", IN(FAILED), DEVICE, "connecting", NULL,
	  { "send   REJ\nevent  rejected\n",
	    "tolerate FIN RST\nsend   MPA_REP reject=1\nevent  rejected\n" } },

	{ "requested", IN(REQUESTED), DEVICE, NULL, "served",
	  { "call   listen\nsend   REQ\nevent  connect_request\ncall   unlisten\n",
	    "call   listen\nsend   MPA_REQ\nevent  connect_request\ncall   unlisten\n" } },
	{ "accepted", IN(ACCEPTED), DEVICE, "requested", "ready",
	  { "call   accept qp=0\nrecv   REP\n", NONE } },
	{ "ready", IN(ESTABLISHED), RESULT, "accepted", "disconnected",
	  { "send   RTU\nevent  established status=0\n", NONE } },
	{ "notified", IN(ESTABLISHED), RESULT, "accepted", "disconnected",
	  { "call   notify\nevent  established status=0\n", NONE } },
	{ "served", IN(ESTABLISHED), DEVICE, "requested", "disconnected",
	  { "call   accept qp=0\nrecv   REP\nsend   RTU\nevent  established status=0\n",
	    "call   accept\nrecv   MPA_REP reject=0\nevent  established status=0\n" } },
	{ "refused", IN(FAILED), DEVICE, "requested", NULL,
	  { "call   reject\nrecv   REJ reason=consumer\n",
	    "tolerate FIN RST\ncall   reject\nrecv   MPA_REP reject=1\n" } },

	{ "disconnecting", IN(DISCONNECTING), DEVICE, "connected", NULL,
	  { "call   disconnect\nrecv   DREQ\n", NONE }, { "send   DREP\nevent  disconnected\n" } },
	{ "closed", IN(DISCONNECTED), RESULT, "connected", NULL,
	  { NONE, "call   disconnect\nrecv   FIN|RST\nsend   FIN\nevent  disconnected\n" } },
	{ "disconnected", IN(DISCONNECTED), DEVICE, "served", NULL,
	  { "send   DREQ\nevent  disconnected\n",
	    "tolerate FIN RST\nsend   FIN\nevent  disconnected\n" },
	  { "call   disconnect\nrecv   DREP\n", NONE } },
	{ "removed", IN(REMOVED), ID_IS_SLOW, "bound", NULL,
	  { "device: call replug background\nevent  device_removal\nquiet\n" } },

	{ "udp-idle", IN(IDLE), ID_IS_DATAGRAM, NULL, "udp-addr-resolved",
	  { "call   create_id space=udp\n", NONE } },
	{ "udp-bound", IN(BOUND), DATAGRAM, "udp-idle", "udp-listening",
	  { "call   bind_addr\n", NONE } },
	{ "udp-join-failed", IN(BOUND), DATAGRAM, "udp-bound", "udp-joined",
	  { "call   join_multicast address=0.0.0.0 -> error!=0\n", NONE } },
	{ "udp-joined", IN(BOUND), DATAGRAM, "udp-bound", NULL,
	  { "call   join_multicast\nevent  multicast_join status=0\n", NONE },
	  { "call   leave_multicast\n" } },
	{ "udp-listening", IN(LISTEN), DATAGRAM, "udp-bound", NULL, { LISTEN, NONE },
	  { SIDR_SERVED } },
	{ "udp-addr-resolved", IN(ADDR_RESOLVED), DATAGRAM, "udp-idle", "udp-route-resolved",
	  { RESOLVE_ADDR, NONE } },
	{ "udp-route-resolved", IN(ROUTE_RESOLVED), DATAGRAM, "udp-addr-resolved", "udp-connecting",
	  { RESOLVE_ROUTE, NONE } },
	{ "udp-connecting", IN(CONNECTING), DATAGRAM, "udp-route-resolved", "udp-established",
	  { "call   rdma_connect\nrecv   SIDR_REQ\n", NONE } },
	{ "udp-established", IN(ESTABLISHED), DATAGRAM, "udp-connecting", NULL,
	  { "send   SIDR_REP qkey=0x01234567\nevent  established status=0\n", NONE } },
	{ "udp-requested", IN(REQUESTED), DATAGRAM, NULL, NULL,
	  { "server: call create_id space=udp\nserver: call bind_addr\nserver: " LISTEN
	    "send   SIDR_REQ\nevent  connect_request\nserver: call destroy\n", NONE },
	  { "call   accept qp=0\nrecv   SIDR_REP status=0\n" } },
	{ 0 },
};
/* clang-format on */

const struct id_state *id_state_named(const char *name)
{
	const struct id_state *each = id_states;

	while (each->name && !same_name(each->name, name))
		each++;
	return each;
}

const char *id_state_steps(const char *const steps[2], enum wire_protocol protocol)
{
	const char *own = protocol == WIRE_IWARP && steps[1] ? steps[1] : steps[0];

	return own && *own ? own : NULL;
}
