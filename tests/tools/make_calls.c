// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Prints docs/calls.md from the table of calls. */
#include <stdio.h>

#include "script/vocabulary.h"

static void print_argument(const struct key *key)
{
	printf(" `%s%s%s%s`", key->name, key->fallback ? "=" : "",
	       key->fallback ? key->fallback : "", key->optional ? "?" : "");
}

static void print_calls(const char *title, const struct api *api)
{
	printf("\n## %s\n\n| Call | Keys | Results | What it does | Agent command |\n"
	       "|---|---|---|---|---|\n",
	       title);
	for (const struct call *call = api->calls; call->name; call++) {
		printf("| `%s` |", call->name);
		for (const struct key *key = call->arguments; key->name; key++)
			print_argument(key);
		printf(" |");
		for (const struct key *key = call->results + 1; key->name; key++)
			printf(" `%s`", key->name);
		printf(" | %s | `%s` |\n", call->description, call->command);
	}
}

int main(void)
{
	puts("# Calls\n\n"
	     "A scenario makes these calls on the device with the step `call NAME KEY=VALUE...`.\n"
	     "[scenarios.md](scenarios.md) describes that step. `ci/generate` writes this page "
	     "from\n`harness/agent/calls.def`.\n\n"
	     "Every call has the result `error`, besides those that are listed. If a scenario "
	     "leaves a key out:\n\n"
	     "- A key that is shown as `key=N` gets the value N.\n"
	     "- A key that is shown as `key?` is not set at all, so the device's own default "
	     "holds.\n"
	     "- The tester chooses `address`, `port` and `service_id`, unless they have a `?`.\n"
	     "- Any other key is 0 or empty.");
	print_calls("librdmacm", &rdmacm_api);
	print_calls("libibcm", &libibcm_api);
	return 0;
}
