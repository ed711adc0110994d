/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What the commands share. */

#include "campaign/campaign.h"
#include "lab/lab.h"
#include "remote/peer.h"
#include "remote/remote.h"
#include "script/scenario.h"

enum exit_status {
	EXIT_FINE,
	EXIT_FINDINGS,
	EXIT_USAGE,
	EXIT_SETUP,
	/* What `git bisect run` understands. */
	EXIT_UNTESTABLE = 125,
	EXIT_STOP_BISECTING = 255,
};

enum command_id {
	COMMAND_RUN,
	COMMAND_CHECK,
	COMMAND_LIST,
	COMMAND_RULES,
	COMMAND_LAB,
	COMMAND_DOCTOR,
	COMMAND_PEER,
	COMMAND_FUZZ,
	COMMAND_SEEDS,
	COMMAND_DECODE,
	COMMAND_DIFF,
	COMMAND_BISECT,
	COMMAND_VERIFY,
	COMMAND_REPORT,
};

struct options {
	enum command_id command;
	const char *target, *out, *expect, *write_expect, *coverage, *waivers;
	unsigned int jobs, repeat;
	struct string_list rules; /* prefixes */
	struct string_list lists; /* that must pass */
	uint32_t levels, roles;	  /* BIT() of each that is asked for */
	uint64_t seed;
	bool fail_fast, slow, by_rule, digests, json, resume, serve, bundle, out_given, help;
	struct lab_options lab; /* with no driver and no file, the target is the model */
	struct target_file file;
	bool has_file;

	struct campaign_options fuzz;
	struct peer_options peer;
	unsigned int listen, connect;
	const char *local, *remote;
	int protocol; /* -1 unless given */

	struct text replay; /* a command with the options that decide a scenario's result */
	char **words;	    /* all behind the command, up to a null */
	char **operands;
	size_t operand_count;
};

/* options.c. Returns an exit status; free @options either way. */
int options_parse(struct options *options, enum command_id command, int argc, char **argv);
void options_print_help(enum command_id command);
void options_free(struct options *options);

/* Whether the scenario is of the target's protocols, and for an interface that its agent drives. */
bool options_suit(const struct options *options, const struct scenario *scenario);

/* Prints "rdmadrill: " and the message to standard error, and returns @status. */
int complain(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* paths.c. Where a file that ships with the program is, built or installed; null if missing. */
char *path_of_data(void);
char *path_of_agent(void);
char *path_of_engine(const char *name);

/* Reads what --expect names. Returns an exit status; free @expectations either way. */
int read_expected(struct expectations *expectations, const struct options *options);

/* selection.c */
struct selection {
	struct scenario **scenarios;
	size_t count;
};

/* Parses what the operands name, or the suite, and prints every mistake. Returns an exit status. */
int selection_load(struct selection *selection, const struct options *options, bool with_slow);
void selection_free(struct selection *selection);

/* targets.c. Returns @status, unless the teardown fails. */
int close_remote(struct remote *remote, int status);

/* By the name of a shipped file, or by a path from @directory. */
int read_provider(const char *name, const char *directory, char **trace_call, struct error *error);

/* Refuses to write over a bundle in @directory, as bundle_may_be_replaced() decides. */
int check_out_directory(const char *directory, bool by_bundle, struct error *error);

/* Opens the lab that the options describe. Returns an exit status; close the lab if it is fine. */
int open_lab(struct lab *lab, const struct options *options, bool for_building);

/*
 * Opens the lab or the target file's device, has @user work with it, and closes it. Each gives
 * an exit status. @lab is null outside the lab.
 */
typedef int target_user(void *owner, const struct target *target, struct lab *lab,
			const struct line *description);
int with_target(const struct options *options, target_user *user, void *owner);

int command_run(const struct options *options);
int command_check(const struct options *options);
int command_list(const struct options *options);
int print_coverage(const struct selection *selection);
int command_rules(const struct options *options);
int command_doctor(const struct options *options);
int command_peer(const struct options *options);
int command_lab(const struct options *options);
int command_fuzz(const struct options *options);
int command_seeds(const struct options *options);
int command_decode(const struct options *options);
int command_diff(const struct options *options);
int command_bisect(const struct options *options);
int command_verify(const struct options *options);
int command_report(const struct options *options);
