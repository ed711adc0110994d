// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes a long capture of whole RoCE connections, of which a given number are open at a time. */
#include <stdio.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "capture/recorder.h"
#include "ibcm/conn.h"
#include "model/model.h"
#include "target/target.h"

static struct recorder *recorder;
static nsec_t now;

static void record(void *link, const uint8_t *frame, size_t len)
{
	now += USEC;
	recorder_add(recorder, now, frame, len);
}

/* Cheaper than keeping every connection: the ids alone decide all that the messages say. */
static void send_step(struct net_host hosts[2], uint32_t number, size_t step)
{
	static const enum wire_type steps[] = { WIRE_REQ, WIRE_REP, WIRE_RTU, WIRE_DREQ,
						WIRE_DREP };
	int side = steps[step] == WIRE_REP || steps[step] == WIRE_DREP;
	struct ibcm_conn ends[2];
	struct wire_msg msg;

	for (int i = 0; i < 2; i++) {
		ibcm_conn_init(&ends[i], (i + 1) << 28 | number, i + 1);
		ends[i].self.gid = hosts[i].self.v4;
	}
	ends[side].peer = ends[!side].self;
	ends[side].tid = ends[0].tid;
	ends[side].service_id = ibcm_service_id(7000);
	ibcm_conn_fill(&ends[side], steps[step], &msg);
	net_host_send_mad(&hosts[side], &hosts[!side].self.v4, &msg);
}

int main(int argc, char **argv)
{
	struct target segment = target_model(WIRE_IBCM);
	struct net_host hosts[2] = { { .self = segment.tester }, { .self = segment.device } };
	uint32_t total = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
	uint32_t open = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
	struct error error = { 0 };

	if (!total || !open || recorder_open(argv[1], 0, &recorder, &error)) {
		fprintf(stderr, "usage: make-capture FILE CONNECTIONS OPEN\n%s\n", error.message);
		return 2;
	}
	for (int i = 0; i < 2; i++) {
		hosts[i].transmit = record;
		hosts[i].neighbours[hosts[i].neighbour_count++] = (struct net_neighbour){
			.addr = hosts[!i].self.v4, .mac = hosts[!i].self.mac, .known = true
		};
	}
	for (uint32_t first = 0; first < total; first += open)
		for (size_t step = 0; step < 5; step++)
			for (uint32_t number = first; number < MIN(first + open, total); number++)
				send_step(hosts, number, step);
	return recorder_close(recorder) ? 3 : 0;
}
