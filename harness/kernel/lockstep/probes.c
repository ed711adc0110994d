// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * User-Mode Linux has no kprobes. The drivers are built with room at the start of each function,
 * where a probe puts a jump. Each hit becomes a line of the agent protocol.
 */
#include <linux/kallsyms.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/unaligned.h>

#include "exchange.h"

#define MOST_PROBES 16
#define NOPS "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90"
#define ROOM (sizeof(NOPS) - 1)
#define MOV_TO_ECX 0xb9
#define JMP 0xe9

static struct probe {
	long (*body)(long first, long second, long third);
	char point[32];
	int returns, own;
} probes[MOST_PROBES];
static size_t probe_count;
static char agent[TASK_COMM_LEN];

static void report(const char *point, long object, int value, int event)
{
	static u64 order;
	char line[160];

	guard(irqsave)();
	exchange_send(
		LOCKSTEP_PORT, line,
		scnprintf(line, sizeof(line),
			  "probe point=%s order=%llu thread=%d object=%ld value=%d event=%d\n",
			  point, ++order, current->pid, object, value, event));
}

/* No probed function has a fourth argument, so that one says which probe it is. */
static long on_hit(long first, long second, long third, unsigned int number)
{
	const struct probe *probe = &probes[number];
	/* A struct iw_cm_event starts with its type and its status. */
	const int *event =
		strcmp(probe->point, "event") ? (const int[2]){ 0 } : (const int *)second;
	long result;

	report(probe->own && strcmp(current->comm, agent) ? "others_call" : probe->point, first,
	       event[1], event[0]);
	result = probe->body(first, second, third);
	if (probe->returns)
		report("return", 0, result, 0);
	return result;
}

/* No allocation fails under this module's code up to here. Under a probe, one must be able to. */
static unsigned long link_end = (unsigned long)on_hit;
module_param(link_end, ulong, 0400);

/* The agent writes "POINT FUNCTION RETURNS OWN". */
static int add_probe(const char *text, const struct kernel_param *unused)
{
	struct probe *probe = &probes[probe_count];
	char function[160];
	u8 *code;

	if (probe_count == MOST_PROBES || sscanf(text, "%31s %159s %d %d", probe->point, function,
						 &probe->returns, &probe->own) < 4)
		return -EINVAL;
	code = (u8 *)kallsyms_lookup_name(function);
	if (!code || memcmp(code, NOPS, ROOM))
		return -ENOENT;
	probe->body = (void *)(code + ROOM);
	code[0] = MOV_TO_ECX;
	put_unaligned_le32(probe_count++, code + 1);
	code[5] = JMP;
	put_unaligned_le32((u8 *)on_hit - (code + ROOM), code + 6);
	strscpy(agent, current->comm);
	return 0;
}

module_param_call(probe, add_probe, NULL, NULL, 0200);
