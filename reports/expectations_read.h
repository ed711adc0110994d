/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The parser of expectations files. */

#include "reports/expectations.h"

/* These leave `use` lines unfollowed. Free @expectations even if they fail. */
int expectations_read(struct expectations *expectations, const char *path, struct error *error);
int expectations_from_text(struct expectations *expectations, const char *name, const char *text,
			   struct error *error);
void expectations_free(struct expectations *expectations);

/* Gives an object whose keys are the ids of the suite of release 0.1.0. */
int first_suite_read(json_t **ids, const char *data_directory, struct error *error);
