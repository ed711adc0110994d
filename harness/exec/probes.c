// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "exec/probes.h"

#include <string.h>

#include "base/alloc.h"

#define MAX_PROBES 100000

void probes_add(struct probes *probes, const struct line *line)
{
	const char *name = line_value(line, "point");
	struct iwcm_probe probe = { .order = line_number(line, "order", 0),
				    .thread = line_number(line, "thread", 0),
				    .object = line_number(line, "object", 0),
				    .value = (int32_t)line_number(line, "value", 0),
				    .event = line_number(line, "event", 0) };

	while (probe.point < IWCM_AT_LOSS &&
	       (!name || strcmp(name, iwcm_probe_point_name(probe.point)) != 0))
		probe.point++;
	if (probes->count == MAX_PROBES)
		probe.point = IWCM_AT_LOSS;
	if (probe.point == IWCM_AT_LOSS)
		probe.order = probes->count ? probes->list[probes->count - 1].order : 0;
	if (probes->count <= MAX_PROBES)
		*ARRAY_PUSH(probes->list, probes->count) = probe;
}
