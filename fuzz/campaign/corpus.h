/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Directories of inputs. An input's file is named after its bytes, so it is there only once. */

#include "input/input.h"

bool corpus_has(const char *directory, const void *bytes, size_t len);
int corpus_add(const char *directory, const void *bytes, size_t len, struct error *error);
int corpus_add_seeds(const char *directory, const struct scenario *scenario, enum dialect dialect,
		     struct error *error);
/* Takes in the inputs of the campaign in @from, whichever engine has kept them. */
int corpus_import(const char *directory, const char *from, struct error *error);
uint64_t directory_size(const char *directory);
uint64_t corpus_count(const char *directory);
