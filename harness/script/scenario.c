// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/scenario.h"

#include <stdlib.h>

void scenario_free(struct scenario *scenario)
{
	for (size_t i = 0; i < scenario->allocation_count; i++)
		free(scenario->allocations[i]);
	for (size_t i = 0; i < scenario->source_count; i++) {
		source_free(scenario->sources[i]);
		free(scenario->sources[i]);
	}
	free(scenario->allocations);
	free(scenario->sources);
	free(scenario->id);
	free(scenario);
}
