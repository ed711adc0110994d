/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* All of a target that can bear on a verdict, as JSON. */

#include "syntax/json.h"
#include "target/target.h"

json_t *target_to_json(const struct target *target);
/* Returns 0 or -EBADMSG. @target then points into @json. */
int target_from_json(struct target *target, const json_t *json);
json_t *capabilities_to_json(uint32_t capabilities);
