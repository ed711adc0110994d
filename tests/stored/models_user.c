// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A program written against the first release's headers. It must keep building as it is. */
#include <models.h>
#include <stdio.h>

static void on_broken_rule(void *owner, enum rule_id rule, const char *detail)
{
	puts(rule_get(rule)->id);
}

static void on_frame(void *link, const uint8_t *frame, size_t len)
{
	observer_see(link, LINK_ETHERNET, frame, len);
}

static void on_message(void *owner, struct observed *connection, int side,
		       const struct wire_msg *msg, uint64_t frame)
{
	puts(wire_type_name(msg->type));
}

static void on_connection(void *owner, const struct observed *connection)
{
}

int main(void)
{
	struct observer observer = { .on_connection = on_connection, .on_message = on_message };
	struct net_host host = { .self.mac = { { 2 } }, .transmit = on_frame, .link = &observer };
	struct net_identity peer = { .mac = { { 2, 1 } } };
	struct monitor monitor = { .from_capture = true };
	struct wire_msg req;
	struct rdmacm cm;

	wire_init(&req, WIRE_REQ);
	wire_set(&req, F_REQ_MTU, 9);
	monitor_see(&monitor, 0, &req, &(struct rule_sink){ on_broken_rule, NULL });

	ip_addr_parse(&host.self.v4, "192.0.2.2");
	ip_addr_parse(&peer.v4, "192.0.2.1");
	net_host_introduce(&host, &peer);
	rdmacm_init(&cm, &host, WIRE_IBCM, 1);
	rdmacm_take_mads(&cm);
	wire_set(&req, F_REQ_MTU, 3);
	host.receive_mad(host.mad_owner, &peer.v4, &req);

	rdmacm_free(&cm);
	net_host_free(&host);
	observer_finish(&observer);
	return 0;
}
