// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tester/conn.h"

#include "base/alloc.h"

uint16_t tester_new_port(struct tester *tester)
{
	return TESTER_FIRST_PORT + tester->next_port++ % TESTER_PORT_COUNT;
}

struct tester_conn *tester_new_conn(struct tester *tester, bool ipv6)
{
	struct tester_conn *conn;

	if (tester->conn_count == TESTER_MAX_CONNS)
		return NULL;
	conn = alloc_zeroed(sizeof(*conn));
	conn->tester = tester;
	conn->index = (int)tester->conn_count;
	ibcm_conn_init(&conn->ib, tester->next_id++, tester->guid);
	conn->ib.self.gid = ipv6 ? tester->host.self.v6 : tester->host.self.v4;
	conn->ib.peer.gid = ipv6 ? tester->device.v6 : tester->device.v4;
	conn->ib.self.port = tester_new_port(tester);
	*ARRAY_PUSH(tester->conns, tester->conn_count) = conn;
	return conn;
}

static struct ip_addr address_on(const struct net_identity *host, enum tester_network network)
{
	if (network == TESTER_ON_VLAN)
		return host->vlan_v4;
	return network == TESTER_ON_SECOND ? host->second_v4 : host->link_local;
}

void tester_move_to(struct tester_conn *conn, enum tester_network network)
{
	conn->ib.self.gid = address_on(&conn->tester->host.self, network);
	conn->ib.peer.gid = address_on(&conn->tester->device, network);
}

void tester_move_to_vlan(struct tester_conn *conn)
{
	tester_move_to(conn, TESTER_ON_VLAN);
}

void tester_aim(struct tester_conn *conn, uint16_t device_port)
{
	conn->ib.peer.port = device_port;
	conn->ib.service_id = conn->tester->service_base | device_port;
}
