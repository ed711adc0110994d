/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A scenario's text without what has no meaning: comments, layout, letter case and the title. */

#include "syntax/source.h"

/* @source must have been parsed. Users' lists hold digests of this form, so it may not change. */
void normal_form_print(struct text *out, const struct source *source);
