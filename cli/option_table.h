/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Every option of every command. To add one, add a member to struct options and a row here. */

#include "cli/options.h"
#include "syntax/words.h"

struct option_row {
	const char *name;	/* with its dashes */
	const char *value_name; /* null if it takes no value */
	uint32_t commands;	/* BIT() of each that accepts it */
	const char *help;

	/* Checks the value and stores it, or prints what is wrong with it. */
	enum exit_status (*store)(struct options *options, const struct option_row *row,
				  const char *value);
	size_t offset;	      /* of the member of struct options */
	uint64_t least, most; /* for a number */
	const char *noun;     /* for a choice: what a message calls it */
	const struct words *choices;

	bool needs_lab;
	uint32_t replayed_by; /* BIT() of each command whose replay command repeats it */
};

/* In the order of --help, up to a null name. */
extern const struct option_row option_table[];

void option_table_print_help(enum command_id command);

/* Finds @word in any letter case, or prints the nearest of @choices. */
enum exit_status choose_word(const char *noun, const char *word, const struct words *choices,
			     int *index);
