// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The checker, against a provider that does whatever a script says. */
#include <errno.h>

#include "iwarp/iwcm.h"
#include "support.h"

static struct iwcm_qp the_qp;
static const char *during_call;
static unsigned int events_passed_on;

/* h holds and r releases; the capitals raise Reply, Failure, Established, Disconnect and Close. */
static int perform(struct iwcm_id *id, const char *script)
{
	static const char events[] = "RFEDC";

	for (; *script; script++) {
		if (*script == '!')
			return -ENOMEM;
		if (*script == 'h')
			iwcm_hold(id);
		else if (*script == 'r')
			iwcm_release(id);
		else
			iwcm_raise(id, IWCM_ON_CONNECT_REPLY + (strchr(events, *script) - events),
				   NULL);
	}
	return 0;
}

static int op_call(struct iwcm_id *id, const struct iwcm_params *params)
{
	return perform(id, during_call);
}

static int op_nothing(struct iwcm_id *id, const struct iwcm_params *params)
{
	return 0;
}

static void op_add_ref(struct iwcm *cm, struct iwcm_qp *qp)
{
	qp->refs++;
}

static void op_rem_ref(struct iwcm *cm, struct iwcm_qp *qp)
{
	qp->refs--;
}

static struct iwcm_qp *op_get_qp(struct iwcm *cm, uint32_t qpn)
{
	return &the_qp;
}

static void op_modify_qp(struct iwcm_qp *qp, enum qp_state state)
{
}

static const struct iwcm_provider scripted = { op_call,	   op_call,    op_nothing,
					       op_nothing, op_nothing, op_add_ref,
					       op_rem_ref, op_get_qp,  op_modify_qp };

static void count_event(struct iwcm_id *id, enum iwcm_input event, const struct iwcm_params *params)
{
	events_passed_on += event != IWCM_ON_CONNECT_REQUEST;
}

static struct iwcm_id *incoming_request(struct iwcm *cm)
{
	struct iwcm_id *listener = iwcm_create_id(cm, NULL), *id;

	iwcm_call(listener, IWCM_DO_LISTEN, NULL);
	iwcm_hold(listener);
	id = iwcm_raise_request(listener, &listener->local, &listener->remote, NULL, NULL);
	iwcm_release(listener);
	iwcm_call(listener, IWCM_DO_DESTROY, NULL);
	return id;
}

static void each_breach_is_named_and_reaches_no_consumer(void **state)
{
	static const struct {
		enum iwcm_input call;
		const char *during, *after;
		enum iwcm_breach breach;
		unsigned int events;
	} scripts[] = {
		{ IWCM_DO_CONNECT, "h", "RDCr", IWCM_KEPT, 2 },
		{ IWCM_DO_CONNECT, "hR", "Cr", IWCM_KEPT, 2 },
		{ IWCM_DO_CONNECT, "h", "DFr", IWCM_KEPT, 1 },
		{ IWCM_DO_CONNECT, "!", "", IWCM_KEPT, 0 },
		{ IWCM_DO_ACCEPT, "", "ECr", IWCM_KEPT, 2 },
		{ IWCM_DO_CONNECT, "", "R", IWCM_EVENT_WITHOUT_REFERENCE, 0 },
		{ IWCM_DO_CONNECT, "h", "RRCr", IWCM_EVENT_NOT_OWED, 2 },
		{ IWCM_DO_CONNECT, "h", "EFr", IWCM_EVENT_NOT_OWED, 1 },
		{ IWCM_DO_CONNECT, "hFr!", "", IWCM_EVENT_FOR_FAILED_CALL, 1 },
		{ IWCM_DO_ACCEPT, "", "CECr", IWCM_CLOSE_BEFORE_ESTABLISHED, 2 },
		{ IWCM_DO_ACCEPT, "", "ECCr", IWCM_EVENT_AFTER_THE_END, 2 },
		{ IWCM_DO_CONNECT, "h", "FCr", IWCM_EVENT_AFTER_THE_END, 1 },
		{ IWCM_DO_CONNECT, "h", "Frr", IWCM_RELEASE_WITHOUT_HOLD, 1 },
		{ IWCM_DO_ACCEPT, "", "r", IWCM_RELEASE_WITH_EVENT_OWED, 0 },
		{ IWCM_DO_CONNECT, "hh", "Fr", IWCM_REFERENCE_LEAKED, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct iwcm cm = { .provider = &scripted, .on_event = count_event };
		struct iwcm_id *id = scripts[i].call == IWCM_DO_ACCEPT ? incoming_request(&cm)
								       : iwcm_create_id(&cm, NULL);

		events_passed_on = 0;
		during_call = scripts[i].during;
		iwcm_call(id, scripts[i].call, NULL);
		perform(id, scripts[i].after);
		iwcm_call(id, IWCM_DO_DESTROY, NULL);

		assert_int_equal(iwcm_verdict(&cm), scripts[i].breach);
		assert_int_equal(events_passed_on, scripts[i].events);
		assert_int_equal(the_qp.refs, 0);
		if (cm.provider_holds)
			iwcm_release(id);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		each_breach_is_named_and_reaches_no_consumer) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
