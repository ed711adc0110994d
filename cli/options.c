// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/minmax.h"
#include "cli/cli.h"
#include "syntax/words.h"

#define MAX_JOBS 64
#define MOST_JOBS_BY_DEFAULT 8
#define DEFAULT_MEGABYTES 1024
#define MAX_REPEATS 100000
#define MAX_SECONDS 100000000
#define MAX_MEGABYTES 100000000

#define RUN BIT(COMMAND_RUN)
#define RUNS (RUN | BIT(COMMAND_BISECT))
#define SELECT (RUN | BIT(COMMAND_LIST))
#define LAB_ONLY BIT(COMMAND_LAB)
#define FUZZ BIT(COMMAND_FUZZ)
#define LAB (RUNS | FUZZ | LAB_ONLY | BIT(COMMAND_DOCTOR))
#define PEER BIT(COMMAND_PEER)

enum option {
	TARGET,
	OUT,
	JOBS,
	SEED,
	FAIL_FAST,
	EXPECT,
	WRITE_EXPECT,
	RULE,
	LEVEL,
	ROLE,
	SLOW,
	REPEAT,
	BY_RULE,
	DIGESTS,
	JSON,
	RESUME,
	SERVE,
	BUNDLE,
	MUST_PASS,
	WAIVERS,
	COVERAGE,
	KERNEL,
	MODULE,
	SOURCE,
	GUEST,
	CPUS,
	ACCEL,
	REFRESH,
	EXPORT,
	RUN_COMMAND,
	ADD,
	LOAD,
	SOCKET,
	TAP,
	PROTOCOL,
	LOCAL,
	REMOTE,
	LISTEN,
	CONNECT,
	COUNT,
	HOLD,
	SECONDS,
	PRIVATE,
	REJECT,
	DATAGRAM,
	IPV6,
	MPA,
	ENGINE,
	ENGINE_OPTION,
	FEEDBACK,
	MAX_DISK,
	MERGE,
	HELP,
	OPTION_COUNT
};

static const struct {
	const char *name, *value;
	uint32_t commands;
	const char *help;
} table[OPTION_COUNT] = {
	[TARGET] = { "--target", "T", LAB | PEER | BIT(COMMAND_LIST),
		     "model (the default), rxe, siw, ucm or a target file" },
	[OUT] = { "--out", "DIR",
		  RUNS | PEER | FUZZ | BIT(COMMAND_REPORT) | BIT(COMMAND_CHECK) |
			  BIT(COMMAND_SEEDS),
		  "where results go (rdmadrill-out)" },
	[JOBS] = { "--jobs", "N", RUNS | FUZZ, "guests at a time (one for each CPU, up to 8)" },
	[SEED] = { "--seed", "N", RUNS | FUZZ,
		   "decides the tester's ids and ports, and mutations (1)" },
	[FAIL_FAST] = { "--fail-fast", NULL, RUN, "start nothing more once the run has failed" },
	[EXPECT] = { "--expect", "FILE", RUN | FUZZ,
		     "fail on results that differ from these; 'stock' for Debian's" },
	[WRITE_EXPECT] = { "--write-expect", "FILE", RUN, "create or update expectations" },
	[RULE] = { "--rule", "PREFIX", SELECT,
		   "only scenarios about such a rule; may be repeated" },
	[LEVEL] = { "--level", "L", SELECT, "only those about a must, should or may" },
	[ROLE] = { "--role", "R", SELECT, "only those in which the device is active, or passive" },
	[SLOW] = { "--slow", NULL, RUN, "run the suite's slow tier too" },
	[REPEAT] = { "--repeat", "N", RUNS, "run each with N seeds, until one fails the run" },
	[BY_RULE] = { "--by-rule", NULL, BIT(COMMAND_LIST),
		      "print each rule's scenarios, as Markdown" },
	[DIGESTS] = { "--digests", NULL, BIT(COMMAND_LIST),
		      "print ids and digests, for a must-pass list" },
	[JSON] = { "--json", NULL, BIT(COMMAND_LIST), "print a line of JSON for each scenario" },
	[RESUME] = { "--resume", NULL, RUN, "keep what a run in --out has finished, and go on" },
	[SERVE] = { "--serve", NULL, RUN, "run each id on standard input, and answer in JSON" },
	[BUNDLE] = { "--bundle", NULL, RUN, "keep all evidence in --out, for 'rdmadrill verify'" },
	[MUST_PASS] = { "--must-pass", "LIST", RUN | BIT(COMMAND_VERIFY),
			"fail unless this list is met; may be repeated" },
	[WAIVERS] = { "--waivers", "FILE", RUN, "excuse these failures, each with its reason" },
	[COVERAGE] = { "--coverage", "FILE", RUN, "write the drivers' line coverage, for lcov" },
	[KERNEL] = { "--kernel", "K", LAB,
		     "a Debian series (6.12, 6.1, 6.12-kasan), a release or a built tree" },
	[MODULE] = { "--module", "FILE.ko", LAB, "load this in place of the module of its name" },
	[SOURCE] = { "--source", "DIR", LAB, "build the RDMA drivers from this Linux tree" },
	[GUEST] = { "--guest", "FILE", LAB & ~FUZZ,
		    "boot this guest, from 'rdmadrill lab --export'" },
	[CPUS] = { "--cpus", "N", LAB, "the guest's CPUs (1)" },
	[ACCEL] = { "--accel", "A", LAB, "auto (the default), kvm or tcg" },
	[REFRESH] = { "--refresh", NULL, LAB, "look for a newer release of the Debian series" },
	[EXPORT] = { "--export", "FILE", LAB_ONLY, "write the whole guest to a file, for --guest" },
	[RUN_COMMAND] = { "--run", "COMMAND", LAB_ONLY, "run this in the guest's shell" },
	[ADD] = { "--add", "PATH", LAB_ONLY,
		  "copy a program into its /bin, or a directory into /" },
	[LOAD] = { "--load", "NAME", LAB_ONLY, "also load this module of its kernel" },
	[SOCKET] = { "--socket", "PATH", LAB_ONLY, "offer its frames on this socket" },
	[TAP] = { "--tap", "NAME", LAB_ONLY, "plug its cable into this TAP device" },
	[PROTOCOL] = { "--protocol", "P", PEER, "without a target file: roce or iwarp" },
	[LOCAL] = { "--local", "ADDRESS", PEER, "without a target file: our own address" },
	[REMOTE] = { "--remote", "ADDRESS", PEER, "without a target file: that of the other end" },
	[LISTEN] = { "--listen", "PORT", PEER, "be the server" },
	[CONNECT] = { "--connect", "PORT", PEER, "be the client" },
	[COUNT] = { "--count", "N", PEER, "connections (a client's 1; a server has no end)" },
	[HOLD] = { "--hold", "SECONDS", PEER,
		   "disconnect after this (a client's 1; a server waits)" },
	[SECONDS] = { "--seconds", "N", PEER | FUZZ, "stop after this in any case" },
	[PRIVATE] = { "--private", "TEXT", PEER, "private data to send" },
	[REJECT] = { "--reject", NULL, PEER, "reject each request" },
	[DATAGRAM] = { "--datagram", NULL, PEER, "resolve a service of the UDP port space (SIDR)" },
	[IPV6] = { "--ipv6", NULL, PEER, "use the target file's IPv6 addresses" },
	[MPA] = { "--mpa", "SETTING", PEER, "revision-1, peer-to-peer, markers or no-crc" },
	[ENGINE] = { "--engine", "E", FUZZ, "libfuzzer (the default) or afl" },
	[ENGINE_OPTION] = { "--engine-option", "WORD", FUZZ,
			    "hand this to the engine; may be repeated" },
	[FEEDBACK] = { "--feedback", "F", FUZZ,
		       "coverage (in the lab), replies (elsewhere) or none" },
	[MAX_DISK] = { "--max-disk", "MB", FUZZ,
		       "keep no more inputs or captures beyond this (1024)" },
	[MERGE] = { "--merge", "DIR", FUZZ, "first take in this campaign; may be repeated" },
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

static int take_target(struct options *options, const char *value)
{
	static const struct words targets = { { "model", "rxe", "siw", "ucm" }, 4 };
	int index = words_find(&targets, value);
	struct error error = { 0 };

	target_file_free(&options->file);
	options->has_file = index < 0 && (strpbrk(value, "./") || !access(value, F_OK));
	if (index < 0 && !options->has_file)
		return parse_choice("target", value, &targets);
	options->target = index < 0 ? value : targets.list[index];
	options->lab.driver = index > 0 ? options->target : NULL;
	if (options->has_file && !target_file_read(&options->file, value, &error) &&
	    options->file.provider)
		read_provider(options->file.provider, options->file.directory,
			      &options->file.trace_call, &error);
	if (!error.code)
		return EXIT_FINE;
	fprintf(stderr, "%s\n", error.message);
	return EXIT_USAGE;
}

static int take_choice(struct options *options, enum option option, const char *value)
{
	static const struct words accelerators = { { "auto", "kvm", "tcg" }, 3 };
	static const struct words protocols = { { [WIRE_IBCM] = "roce", [WIRE_IWARP] = "iwarp" },
						2 };
	static const struct words settings = {
		{ "revision-1", "peer-to-peer", "markers", "no-crc" }, 4
	};
	struct mpa_settings *mpa = &options->peer.mpa;
	bool *const switches[] = { &mpa->enhanced, &mpa->peer_to_peer, &mpa->markers, &mpa->crc };
	int index = option == ACCEL ? parse_choice("accelerator", value, &accelerators)
		    : option == MPA ? parse_choice("MPA setting", value, &settings)
				    : parse_choice("protocol", value, &protocols);

	if (index < 0)
		return EXIT_USAGE;
	if (option == ACCEL)
		options->lab.accelerator = index;
	else if (option == MPA)
		*switches[index] =
			switches[index] != &mpa->enhanced && switches[index] != &mpa->crc;
	else
		options->protocol = index;
	return EXIT_FINE;
}

static int take_filter(struct options *options, enum option option, const char *value)
{
	static const struct words levels = {
		{ [RULE_MUST] = "must", [RULE_SHOULD] = "should", [RULE_MAY] = "may" }, 3
	};
	static const struct words roles = {
		{ [RULE_FOR_ACTIVE] = "active", [RULE_FOR_PASSIVE] = "passive" }, 2
	};
	int index = parse_choice(table[option].name + 2, value, option == LEVEL ? &levels : &roles);

	if (index < 0)
		return EXIT_USAGE;
	*(option == LEVEL ? &options->levels : &options->roles) |= BIT(index);
	return EXIT_FINE;
}

static int take_fuzz_choice(struct campaign_options *fuzz, enum option option, const char *value)
{
	static const struct words engines = {
		{ [ENGINE_LIBFUZZER] = "libfuzzer", [ENGINE_AFL] = "afl" }, 2
	};
	static const struct words feedbacks = { { [FEEDBACK_COVERAGE] = "coverage",
						  [FEEDBACK_REPLIES] = "replies",
						  [FEEDBACK_NONE] = "none" },
						3 };
	int index = parse_choice(table[option].name + 2, value,
				 option == ENGINE ? &engines : &feedbacks);

	if (index < 0)
		return EXIT_USAGE;
	if (option == ENGINE)
		fuzz->engine = index;
	else
		fuzz->feedback = index;
	return EXIT_FINE;
}

static int take_number(struct options *options, enum option option, const char *value)
{
	const struct {
		unsigned int *place;
		uint64_t least, most;
	} numbers[OPTION_COUNT] = {
		[JOBS] = { &options->jobs, 1, MAX_JOBS },
		[REPEAT] = { &options->repeat, 1, MAX_REPEATS },
		[CPUS] = { &options->lab.cpus, 1, LAB_MAX_CPUS },
		[LISTEN] = { &options->listen, 1, UINT16_MAX },
		[CONNECT] = { &options->connect, 1, UINT16_MAX },
		[COUNT] = { &options->peer.count, 1, PEER_MAX_CONNECTIONS },
		[HOLD] = { NULL, 0, MAX_SECONDS },
		[SECONDS] = { NULL, options->command != COMMAND_FUZZ, MAX_SECONDS },
		[MAX_DISK] = { &options->fuzz.megabytes, 1, MAX_MEGABYTES },
	};
	uint64_t number;

	if (parse_number(option, value, numbers[option].least, numbers[option].most, &number))
		return EXIT_USAGE;
	if (numbers[option].place)
		*numbers[option].place = number;
	else
		*(option == HOLD ? &options->peer.hold : &options->peer.time_limit) =
			(nsec_t)number * SEC;
	return EXIT_FINE;
}

static int take_listed(struct string_list *list, enum option option, const char *value)
{
	if (list->count == STRING_LIST_MAX)
		return complain(EXIT_USAGE, "%s may be given at most %d times", table[option].name,
				STRING_LIST_MAX);
	list->items[list->count++] = value;
	return EXIT_FINE;
}

static int take(struct options *options, enum option option, const char *value)
{
	const char **texts[OPTION_COUNT] = { [OUT] = &options->out,
					     [EXPECT] = &options->expect,
					     [WRITE_EXPECT] = &options->write_expect,
					     [COVERAGE] = &options->coverage,
					     [WAIVERS] = &options->waivers,
					     [GUEST] = &options->lab.guest,
					     [EXPORT] = &options->lab.export,
					     [KERNEL] = &options->lab.kernel,
					     [SOURCE] = &options->lab.source,
					     [RUN_COMMAND] = &options->lab.command,
					     [SOCKET] = &options->lab.socket,
					     [TAP] = &options->lab.tap,
					     [LOCAL] = &options->local,
					     [REMOTE] = &options->remote,
					     [PRIVATE] = &options->peer.private_data };
	bool *flags[OPTION_COUNT] = {
		[FAIL_FAST] = &options->fail_fast, [REFRESH] = &options->lab.refresh,
		[REJECT] = &options->peer.rejects, [DATAGRAM] = &options->peer.datagram,
		[IPV6] = &options->peer.ipv6,	   [HELP] = &options->help,
		[SLOW] = &options->slow,	   [BY_RULE] = &options->by_rule,
		[DIGESTS] = &options->digests,	   [JSON] = &options->json,
		[RESUME] = &options->resume,	   [SERVE] = &options->serve,
		[BUNDLE] = &options->bundle
	};
	struct string_list *lists[OPTION_COUNT] = {
		[MODULE] = &options->lab.modules, [ADD] = &options->lab.files,
		[RULE] = &options->rules,	  [MUST_PASS] = &options->lists,
		[LOAD] = &options->lab.extras,	  [ENGINE_OPTION] = &options->fuzz.engine_options,
		[MERGE] = &options->fuzz.merged
	};

	if (texts[option])
		*texts[option] = value;
	else if (flags[option])
		*flags[option] = true;
	else if (lists[option])
		return take_listed(lists[option], option, value);
	else if (option == TARGET)
		return take_target(options, value);
	else if (option == LEVEL || option == ROLE)
		return take_filter(options, option, value);
	else if (option == ENGINE || option == FEEDBACK)
		return take_fuzz_choice(&options->fuzz, option, value);
	else if (option == SEED)
		return parse_number(option, value, 0, INT64_MAX, &options->seed);
	else if (option == ACCEL || option == PROTOCOL || option == MPA)
		return take_choice(options, option, value);
	else
		return take_number(options, option, value);
	return EXIT_FINE;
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
	if (option == TARGET || (option == SEED && command != COMMAND_FUZZ) || option == REPEAT ||
	    (option >= KERNEL && option <= ACCEL)) {
		shell_add_word(&options->replay, table[option].name);
		shell_add_word(&options->replay, value);
	}
	return take(options, option, value) ? -1 : option;
}

static unsigned int default_jobs(unsigned int guest_cpus)
{
	cpu_set_t usable;
	unsigned int cpus = sched_getaffinity(0, sizeof(usable), &usable) ? 1 : CPU_COUNT(&usable);

	return MAX(MIN(cpus / guest_cpus, MOST_JOBS_BY_DEFAULT), 1);
}

int options_parse(struct options *options, enum command_id command, int argc, char **argv)
{
	const char *needs_lab = NULL;
	bool only_operands = false;

	*options = (struct options){
		.command = command,
		.target = "model",
		.words = argv + 2,
		.seed = 1,
		.repeat = 1,
		.lab.cpus = 1,
		.protocol = -1,
		.fuzz = { .feedback = -1, .megabytes = DEFAULT_MEGABYTES },
		.peer = { .hold = -1,
			  .time_limit = NEVER,
			  .mpa = { .enhanced = true,
				   .fall_back = true,
				   .rtr = MPA_RTR_ANY,
				   .crc = true } },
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
			if (option >= COVERAGE && option <= REFRESH)
				needs_lab = table[option].name;
		}
	}
	if (needs_lab && !options->lab.driver)
		return complain(EXIT_USAGE, "%s needs --target rxe, siw or ucm", needs_lab);
	options->out_given = options->out;
	options->out = options->out ? options->out : "rdmadrill-out";
	options->lab.instrumented = options->coverage || command == COMMAND_FUZZ;
	options->lab.without_probes = command == COMMAND_FUZZ;
	options->fuzz.time_limit = options->peer.time_limit;
	if (options->has_file && options->jobs > 1)
		return complain(EXIT_USAGE,
				"a target file names one device, which takes one job at a time");
	if (!options->jobs)
		options->jobs = options->lab.driver ? default_jobs(options->lab.cpus) : 1;
	return EXIT_FINE;
}

bool options_suit(const struct options *options, const struct scenario *scenario)
{
	struct target target =
		options->lab.driver ? lab_target(options->lab.driver) : options->file.target;

	return (!options->lab.driver && !options->has_file) ||
	       (scenario->protocols & BIT(target.protocol) &&
		!(scenario->needs & CAPABILITY_APIS & ~target.capabilities));
}

void options_free(struct options *options)
{
	text_free(&options->replay);
	target_file_free(&options->file);
	free(options->operands);
}
