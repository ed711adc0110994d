/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Chooses the inputs that depend on what a campaign has learnt. The engine chooses the others. */

#include "search/player.h"

/* BIT() of each stage that makes sense on the target. */
uint32_t search_stages(const struct target *target, enum feedback_source source);
const char *search_stage_name(enum stage stage);

/* Plays a hint, or does one stage of one entry. Returns false if queue_claim() has none either. */
bool search_work(struct player *player, bool for_seeds);
