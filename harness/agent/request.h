/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* One command of the harness, while the agent works on it. docs/agent.md has the protocol. */

#include <errno.h>

#include "call.h"
#include "output.h"

struct request {
	struct arguments arguments;
	struct endpoint *endpoint; /* the rdma_cm id that the call is about, or null */
	struct answer answer;	   /* the pairs to add to its "done" line */
};

/* Each request runs in a thread of its own. Returns 0 or a negative errno. */
typedef int command_handler(struct request *request);

/* A list of these ends with a null name. */
struct command {
	const char *name;
	enum call_subject subject;
	command_handler *run;
};

/* A provider may fail without setting errno, and that must not read as success. */
static inline int last_error(void)
{
	return errno > 0 ? -errno : -EIO;
}

/* For the library's functions, which return non-zero and set errno. */
static inline int result_of(int failed)
{
	return failed ? last_error() : 0;
}
