// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The audit of a real driver, on records that a script makes up. */
#include "iwarp/audit.h"
#include "support.h"

#define ID 0x1000
#define QP 0x200000

static const struct {
	char letter;
	struct iwcm_probe probe;
} letters[] = {
	{ 'c', { .point = IWCM_AT_CONNECT, .object = ID } },
	{ 'a', { .point = IWCM_AT_ACCEPT, .object = ID } },
	{ 'l', { .point = IWCM_AT_CREATE_LISTEN, .object = ID } },
	{ 'u', { .point = IWCM_AT_DESTROY_LISTEN, .object = ID } },
	{ 'o', { .point = IWCM_AT_OTHERS_CALL, .object = ID } },
	{ '.', { .point = IWCM_AT_RETURN } },
	{ '!', { .point = IWCM_AT_RETURN, .value = -22 } },
	{ 'h', { .point = IWCM_AT_HOLD_ID, .object = ID } },
	{ 'r', { .point = IWCM_AT_RELEASE_ID, .object = ID } },
	{ 'Q', { .point = IWCM_AT_EVENT, .object = ID, .event = 1 } },
	{ 'R', { .point = IWCM_AT_EVENT, .object = ID, .event = 2 } },
	{ 'F', { .point = IWCM_AT_EVENT, .object = ID, .event = 2, .value = -111 } },
	{ 'E', { .point = IWCM_AT_EVENT, .object = ID, .event = 3 } },
	{ 'C', { .point = IWCM_AT_EVENT, .object = ID, .event = 5 } },
	{ 'X', { .point = IWCM_AT_EVENT, .object = ID, .event = 77 } },
	{ 'g', { .point = IWCM_AT_GET_QP } },
	{ '+', { .point = IWCM_AT_ADD_REF, .object = QP } },
	{ '-', { .point = IWCM_AT_REM_REF, .object = QP } },
	{ 'd', { .point = IWCM_AT_DESTROY_QP, .object = QP } },
	{ 'f', { .point = IWCM_AT_FREE_QP, .object = QP + 300 } },
	{ '?', { .point = IWCM_AT_LOSS } },
};

static void keep_first(void *first, enum rule_id rule, const char *detail)
{
	if (*(enum rule_id *)first == RULE_COUNT)
		*(enum rule_id *)first = rule;
}

static enum rule_id judge(const char *script)
{
	enum rule_id first = RULE_COUNT;
	struct iwcm_probe probes[32];
	size_t count = strlen(script);

	/* Backwards, since only `order` may count. */
	for (size_t i = 0; i < count; i++) {
		size_t letter = 0;

		while (letters[letter].letter != script[i])
			letter++;
		probes[count - 1 - i] = letters[letter].probe;
		probes[count - 1 - i].order = i;
		probes[count - 1 - i].thread = 7;
	}
	iwcm_audit(probes, count, true, &(struct rule_sink){ keep_first, &first });
	return first;
}

static void sound_drivers_are_not_accused(void **state)
{
	static const char *const scripts[] = {
		"g+ch.RCr-df.", "g+ahE.d-f.Cr", "g+chr!-df.", "g+cF.-d.",
		"lh.QQur.",	"hRrr-f", /* another application's */
		"ch.FrohRR",	"g+ch.?RRR",	"+-df.+-df.", "ur.",
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		if (judge(scripts[i]) != RULE_COUNT)
			fail_msg("%s breaks %s", scripts[i], rule_get(judge(scripts[i]))->id);
}

static void each_breach_has_its_rule(void **state)
{
	static const struct {
		enum rule_id rule;
		const char *scripts[8];
	} rules[] = {
		{ RULE_IWCM_EVENT_ORDER,
		  { "ch.RRCr", "ah.CEr", "ahECC.r", "chF!r", "ch.r", "c.", "ch.X" } },
		{ RULE_IWCM_ID_REFERENCES, { "ch.Frr", "chh.Fr", "ch.RrC", "lh.ur.Q", "lh.u." } },
		{ RULE_IWCM_QP_REFERENCES, { "+-f", "+df", "+d.", "+-d", "+" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		for (const char *const *script = rules[i].scripts; *script; script++)
			if (judge(*script) != rules[i].rule)
				fail_msg("%s does not break %s", *script,
					 rule_get(rules[i].rule)->id);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(sound_drivers_are_not_accused),
					    cmocka_unit_test(each_breach_has_its_rule) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
