// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "reports/report.h"
#include "syntax/words.h"

#define MAX_JOBS 64
#define MOST_JOBS_BY_DEFAULT 8

#define RUN BIT(COMMAND_RUN)
#define LAB (RUN | BIT(COMMAND_LAB))

enum option {
	TARGET,
	OUT,
	JOBS,
	SEED,
	FAIL_FAST,
	EXPECT,
	WRITE_EXPECT,
	KERNEL,
	MODULE,
	SOURCE,
	CPUS,
	ACCEL,
	REFRESH,
	HELP,
	OPTION_COUNT
};

static const struct {
	const char *name, *value;
	uint32_t commands;
	const char *help;
} table[OPTION_COUNT] = {
	[TARGET] = { "--target", "T", LAB | BIT(COMMAND_LIST), "model (the default), rxe or siw" },
	[OUT] = { "--out", "DIR", RUN | BIT(COMMAND_CHECK), "where results go (rdmadrill-out)" },
	[JOBS] = { "--jobs", "N", RUN, "scenarios at a time (one for each CPU, up to 8)" },
	[SEED] = { "--seed", "N", RUN, "decides the tester's ids and ports (1)" },
	[FAIL_FAST] = { "--fail-fast", NULL, RUN, "start nothing more once the run has failed" },
	[EXPECT] = { "--expect", "FILE", RUN, "fail on results that differ from these" },
	[WRITE_EXPECT] = { "--write-expect", "FILE", RUN, "create or update expectations" },
	[KERNEL] = { "--kernel", "K", LAB,
		     "a Debian series (6.12, 6.1), an installed release or a built tree" },
	[MODULE] = { "--module", "FILE.ko", LAB, "load this in place of the module of its name" },
	[SOURCE] = { "--source", "DIR", LAB, "build the RDMA drivers from this Linux tree" },
	[CPUS] = { "--cpus", "N", LAB, "the guest's CPUs (1)" },
	[ACCEL] = { "--accel", "A", LAB, "auto (the default), kvm or tcg" },
	[REFRESH] = { "--refresh", NULL, LAB, "look for a newer release of the Debian series" },
	[HELP] = { "--help", NULL, ~0u, "print this" },
};

void options_print_help(enum command_id command)
{
	for (int i = 0; i < OPTION_COUNT; i++)
		if (table[i].commands & BIT(command))
			printf("  %s %-*s %s\n", table[i].name, 20 - (int)strlen(table[i].name),
			       table[i].value ? table[i].value : "", table[i].help);
}

static int parse_number(enum option option, const char *value, uint64_t least, uint64_t most,
			uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(value, &end, strncmp(value, "0x", 2) ? 10 : 16);
	if (isdigit((unsigned char)*value) && !*end && !errno && *number >= least &&
	    *number <= most)
		return EXIT_FINE;
	return complain(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			table[option].name, least, most, value);
}

/* Returns the index, or -1 after a complaint. */
static int parse_choice(const char *what, const char *value, const struct words *choices)
{
	int index = words_find(choices, value);

	if (index < 0)
		complain(EXIT_USAGE, "unknown %s '%s'; did you mean '%s'?", what, value,
			 words_nearest(choices, value));
	return index;
}

static int take_choice(struct options *options, enum option option, const char *value)
{
	static const struct words targets = { { "model", "rxe", "siw" }, 3 };
	static const struct words accelerators = { { "auto", "kvm", "tcg" }, 3 };
	int index = option == TARGET ? parse_choice("target", value, &targets)
				     : parse_choice("accelerator", value, &accelerators);

	if (index < 0)
		return EXIT_USAGE;
	if (option == ACCEL) {
		options->lab.accelerator = index;
	} else {
		options->target = targets.list[index];
		options->lab.driver = index ? options->target : NULL;
	}
	return EXIT_FINE;
}

static int take(struct options *options, enum option option, const char *value)
{
	const char **texts[OPTION_COUNT] = { [OUT] = &options->out,
					     [EXPECT] = &options->expect,
					     [WRITE_EXPECT] = &options->write_expect,
					     [KERNEL] = &options->lab.kernel,
					     [SOURCE] = &options->lab.source };
	bool *flags[OPTION_COUNT] = { [FAIL_FAST] = &options->fail_fast,
				      [REFRESH] = &options->lab.refresh,
				      [HELP] = &options->help };
	uint64_t number;

	switch (option) {
	case TARGET:
	case ACCEL:
		return take_choice(options, option, value);
	case SEED:
		return parse_number(option, value, 0, INT64_MAX, &options->seed);
	case JOBS:
	case CPUS:
		if (parse_number(option, value, 1, option == JOBS ? MAX_JOBS : LAB_MAX_CPUS,
				 &number))
			return EXIT_USAGE;
		*(option == JOBS ? &options->jobs : &options->lab.cpus) = number;
		return EXIT_FINE;
	case MODULE:
		if (options->lab.module_count == LAB_MAX_MODULES)
			return complain(EXIT_USAGE, "at most %d modules may be given",
					LAB_MAX_MODULES);
		options->lab.modules[options->lab.module_count++] = value;
		return EXIT_FINE;
	default:
		if (texts[option])
			*texts[option] = value;
		if (flags[option])
			*flags[option] = true;
		return EXIT_FINE;
	}
}

/* Returns the option, or -1 after a complaint. */
static int find_option(enum command_id command, const char *word)
{
	char *name = alloc_copy(word, strcspn(word, "="));
	enum option options[OPTION_COUNT];
	struct words names = { 0 };
	int index;

	for (int i = 0; i < OPTION_COUNT; i++) {
		if (table[i].commands & BIT(command)) {
			options[names.count] = i;
			words_add(&names, table[i].name);
		}
	}
	index = parse_choice("option", strcmp(name, "-h") ? name : "--help", &names);
	free(name);
	return index < 0 ? index : (int)options[index];
}

/* Moves *@next past the option and its value. Returns the option, or -1 after a complaint. */
static int parse_option(struct options *options, enum command_id command, char ***next)
{
	const char *word = *(*next)++, *equals = strchr(word, '='),
		   *value = equals ? equals + 1 : "";
	int option = find_option(command, word);

	if (option < 0)
		return option;
	if (table[option].value && !equals && **next && strncmp(**next, "--", 2) != 0)
		value = *(*next)++;
	if (table[option].value ? !*value : !!equals)
		return complain(-1, "%s %s", table[option].name,
				table[option].value ? "needs a value" : "takes no value");
	if (option == TARGET || option == SEED || (option >= KERNEL && option <= ACCEL)) {
		shell_add_word(&options->replay, table[option].name);
		shell_add_word(&options->replay, value);
	}
	return take(options, option, value) ? -1 : option;
}

static unsigned int default_jobs(unsigned int guest_cpus)
{
	cpu_set_t usable;
	unsigned int cpus = sched_getaffinity(0, sizeof(usable), &usable) ? 1 : CPU_COUNT(&usable);

	return GREATER(LESSER(cpus / guest_cpus, MOST_JOBS_BY_DEFAULT), 1);
}

int options_parse(struct options *options, enum command_id command, int argc, char **argv)
{
	const char *needs_lab = NULL;
	bool only_operands = false;

	*options = (struct options){
		.target = "model", .out = "rdmadrill-out", .seed = 1, .lab.cpus = 1
	};
	shell_add_word(&options->replay, argv[0]);
	text_add(&options->replay, " run");
	text_drop_front(&options->replay, 1);

	for (char **next = argv + 2; *next;) {
		int option;

		if (only_operands || **next != '-' || !strcmp(*next, "-")) {
			*ARRAY_PUSH(options->operands, options->operand_count) = *next++;
		} else if (!strcmp(*next, "--")) {
			only_operands = *next++;
		} else {
			option = parse_option(options, command, &next);
			if (option < 0)
				return EXIT_USAGE;
			if (option >= KERNEL && option <= REFRESH)
				needs_lab = table[option].name;
		}
	}
	if (needs_lab && !options->lab.driver)
		return complain(EXIT_USAGE, "%s needs --target rxe or --target siw", needs_lab);
	if (!options->jobs)
		options->jobs = options->lab.driver ? default_jobs(options->lab.cpus) : 1;
	return EXIT_FINE;
}

uint32_t options_protocols(const struct options *options)
{
	if (!options->lab.driver)
		return BIT(WIRE_IBCM) | BIT(WIRE_IWARP);
	return BIT(lab_protocol(options->lab.driver));
}

void options_free(struct options *options)
{
	text_free(&options->replay);
	free(options->operands);
}
