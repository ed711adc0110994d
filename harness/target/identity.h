/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* What tells one device from another: its name, GUID, driver, firmware and kernel. */

#include "agent/line.h"
#include "syntax/json.h"

/* Adds them from the agent's reply to `describe`, under the keys of results.json. */
void identity_add(json_t *object, const struct line *description);
/* Returns the first of those keys in which the two differ, or null. Other keys do not count. */
const char *identity_mismatch(const json_t *one, const json_t *other);
/* Returns 0, or -ESTALE if the agent describes another device than @identity. */
int identity_check(const json_t *identity, const struct line *description, struct error *error);
