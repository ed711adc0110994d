// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "support.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "model/model.h"
#include "target/target.h"

size_t from_hex(uint8_t *bytes, const char *hex)
{
	size_t len = 0;
	char *end;

	while (*(hex += strspn(hex, " "))) {
		if (*hex == '*') {
			size_t count = strtoul(hex + 1, &end, 10);

			memset(bytes + len - 1, 0, count);
			len += count - 1;
			hex = end;
		} else {
			bytes[len++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
			hex += 2;
		}
	}
	return len;
}

struct frame_in_flight {
	nsec_t arrival;
	struct net_host *to;
	struct net_frame frame;
};

static bool chance(struct cable *cable, unsigned int percent)
{
	return random_next(&cable->random) % 100 < percent;
}

static void transmit(void *link, const uint8_t *bytes, size_t len)
{
	struct cable_end *end = link;
	struct cable *cable = end->cable;
	int copies = chance(cable, cable->loss_percent)
			     ? 0
			     : 1 + chance(cable, cable->duplicate_percent);

	cable->lost += !copies;
	while (copies--) {
		struct frame_in_flight *flight = ARRAY_PUSH(cable->flying, cable->flying_count);

		flight->arrival =
			end->host.now + MSEC + random_next(&cable->random) % (cable->jitter + 1);
		flight->to = &end->other->host;
		flight->frame.len = len;
		memcpy(flight->frame.bytes, bytes, len);
	}
}

void cable_init(struct cable *cable, uint64_t seed)
{
	struct target addresses = target_model(WIRE_IBCM);

	*cable = (struct cable){ .random = seed };
	for (int i = 0; i < 2; i++) {
		struct cable_end *end = &cable->ends[i];

		end->cable = cable;
		end->other = &cable->ends[!i];
		end->host = (struct net_host){ .self = i ? addresses.device : addresses.tester,
					       .random = random_next(&cable->random),
					       .transmit = transmit,
					       .link = end };
	}
}

void cable_step(struct cable *cable, nsec_t deadline)
{
	for (int i = 0; i < 2; i++)
		deadline = MIN(deadline, net_host_deadline(&cable->ends[i].host));
	for (size_t i = 0; i < cable->flying_count; i++)
		deadline = MIN(deadline, cable->flying[i].arrival);
	deadline = MAX(deadline, cable_now(cable));
	cable->ends[0].host.now = cable->ends[1].host.now = deadline;

	for (size_t i = 0; i < cable->flying_count;) {
		struct frame_in_flight flight = cable->flying[i];

		if (flight.arrival > deadline) {
			i++;
			continue;
		}
		memmove(cable->flying + i, cable->flying + i + 1,
			(--cable->flying_count - i) * sizeof(flight));
		net_host_input(flight.to, flight.frame.bytes, flight.frame.len);
	}
	for (int i = 0; i < 2; i++)
		net_host_tick(&cable->ends[i].host);
}

void cable_run(struct cable *cable, nsec_t duration)
{
	for (nsec_t end = cable_now(cable) + duration; cable_now(cable) < end;)
		cable_step(cable, end);
}

void cable_free(struct cable *cable)
{
	for (int i = 0; i < 2; i++)
		net_host_free(&cable->ends[i].host);
	free(cable->flying);
}
