// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/audit.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "iwarp/contract.h"

#define LARGEST_QP 65536 /* of a driver's own struct */

enum linux_event {
	CONNECT_REQUEST = 1,
	CONNECT_REPLY,
	ESTABLISHED,
	DISCONNECT,
	CLOSE
};

/* An id or a QP. Those that none of our own calls has named belong to other applications. */
struct object {
	uint64_t address;
	bool is_qp;
	enum iwcm_probe_point call; /* the latest */
	uint64_t caller;	    /* 0 once it has returned */
	struct iwcm_ledger ledger;  /* of a QP, `holds` are iw_cm's */
};

struct audit {
	struct object *objects;
	size_t count;
	const struct rule_sink *sink;
};

static const struct {
	enum rule_id rule;
	const char *text;
} breaches[] = {
	[IWCM_EVENT_WITHOUT_REFERENCE] = { RULE_IWCM_ID_REFERENCES,
					   "raised an event on an id that it does not hold" },
	[IWCM_EVENT_NOT_OWED] = { RULE_IWCM_EVENT_ORDER, "raised an event that no call was owed" },
	[IWCM_EVENT_FOR_FAILED_CALL] = { RULE_IWCM_EVENT_ORDER,
					 "raised an event for a call that then failed" },
	[IWCM_CLOSE_BEFORE_ESTABLISHED] = { RULE_IWCM_EVENT_ORDER,
					    "raised CLOSE ahead of the call's own event" },
	[IWCM_EVENT_AFTER_THE_END] = { RULE_IWCM_EVENT_ORDER,
				       "raised an event after an id's last" },
	[IWCM_RELEASE_WITHOUT_HOLD] = { RULE_IWCM_ID_REFERENCES,
					"released an id that it does not hold" },
	[IWCM_RELEASE_WITH_EVENT_OWED] = { RULE_IWCM_EVENT_ORDER,
					   "let go of an id whose call is still owed its event" },
	[IWCM_REFERENCE_LEAKED] = { RULE_IWCM_ID_REFERENCES, "still holds an id after its end" },
	[IWCM_QP_FREED_EARLY] = { RULE_IWCM_QP_REFERENCES,
				  "freed a QP that was still in use: a reference was dropped" },
	[IWCM_QP_LEAKED] = { RULE_IWCM_QP_REFERENCES, "cannot destroy a QP that iw_cm has let go "
						      "of: a reference has leaked" },
	[IWCM_QP_STILL_HELD] = { RULE_IWCM_QP_REFERENCES, "has not made iw_cm let go of a QP" },
};

const char *iwcm_probe_point_name(enum iwcm_probe_point point)
{
	static const char *const names[IWCM_PROBE_POINT_COUNT] = {
		"connect", "accept",	  "reject", "create_listen", "destroy_listen", "destroy_qp",
		"add_ref", "rem_ref",	  "get_qp", "free_qp",	     "hold_id",	       "release_id",
		"event",   "others_call", "return", "loss",
	};

	return names[point];
}

static void report(const struct audit *audit, enum iwcm_breach breach)
{
	if (breach && audit->sink)
		rule_report(audit->sink, breaches[breach].rule, "the driver %s",
			    breaches[breach].text);
}

static bool is_about_a_qp(enum iwcm_probe_point point)
{
	return point >= IWCM_AT_DESTROY_QP && point <= IWCM_AT_FREE_QP;
}

static struct object *find(const struct audit *audit, const struct iwcm_probe *probe)
{
	uint64_t nearest = probe->point == IWCM_AT_FREE_QP ? LARGEST_QP : 1;
	struct object *found = NULL;

	for (size_t i = 0; i < audit->count; i++) {
		struct object *each = &audit->objects[i];

		if (probe->point == IWCM_AT_RETURN && each->caller == probe->thread)
			return each;
		if (probe->point == IWCM_AT_RETURN || each->is_qp != is_about_a_qp(probe->point) ||
		    probe->object - each->address >= nearest)
			continue;
		nearest = probe->object - each->address;
		found = each;
	}
	return found;
}

static enum iwcm_debt incurred_by(enum iwcm_probe_point call)
{
	if (call == IWCM_AT_CONNECT)
		return IWCM_OWES_REPLY;
	return call == IWCM_AT_ACCEPT ? IWCM_OWES_ESTABLISHED : IWCM_OWES_NOTHING;
}

static enum iwcm_breach see_event(struct object *id, const struct iwcm_probe *probe)
{
	static const enum iwcm_promise promises[] = { [ESTABLISHED] = IWCM_ESTABLISHMENT,
						      [DISCONNECT] = IWCM_DISCONNECTION,
						      [CLOSE] = IWCM_CLOSURE };
	/* While its call lasts, iw_cm holds the id for the provider. */
	struct iwcm_ledger ledger = { id->ledger.debt, id->ledger.holds + !!id->caller };
	enum iwcm_breach breach;

	if (probe->event == CONNECT_REQUEST)
		return ledger.holds ? IWCM_KEPT : IWCM_EVENT_WITHOUT_REFERENCE;
	if (probe->event < CONNECT_REPLY || probe->event > CLOSE)
		return IWCM_EVENT_NOT_OWED;
	breach = iwcm_ledger_event(&ledger, probe->event != CONNECT_REPLY ? promises[probe->event]
					    : probe->value		  ? IWCM_FAILED_REPLY
									  : IWCM_REPLY);
	id->ledger.debt = ledger.debt;
	return breach;
}

static enum iwcm_breach see_return(struct object *object, int32_t result)
{
	enum iwcm_debt incurred = incurred_by(object->call);

	object->caller = 0;
	if (object->is_qp)
		return object->ledger.holds && !result ? IWCM_QP_FREED_EARLY : IWCM_KEPT;
	if (incurred && result)
		return iwcm_ledger_call_failed(&object->ledger, incurred);
	return incurred && !object->ledger.holds && object->ledger.debt == incurred
		       ? IWCM_RELEASE_WITH_EVENT_OWED
		       : IWCM_KEPT;
}

static enum iwcm_breach see(struct object *object, const struct iwcm_probe *probe)
{
	enum iwcm_breach breach;

	switch (probe->point) {
	case IWCM_AT_ADD_REF:
	case IWCM_AT_HOLD_ID:
		object->ledger.holds++;
		return IWCM_KEPT;
	case IWCM_AT_REM_REF:
		/* A provider may drop its own references this way too. */
		object->ledger.holds -= !!object->ledger.holds;
		return IWCM_KEPT;
	case IWCM_AT_RELEASE_ID:
		breach = iwcm_ledger_release(&object->ledger);
		/* A call that is about to fail owes nothing. */
		return breach == IWCM_RELEASE_WITH_EVENT_OWED && object->caller ? IWCM_KEPT
										: breach;
	case IWCM_AT_FREE_QP:
		return object->call != IWCM_AT_DESTROY_QP || object->ledger.holds
			       ? IWCM_QP_FREED_EARLY
			       : IWCM_KEPT;
	case IWCM_AT_OTHERS_CALL:
		return IWCM_KEPT;
	case IWCM_AT_EVENT:
		return see_event(object, probe);
	case IWCM_AT_RETURN:
		return see_return(object, probe->value);
	default:
		object->call = probe->point;
		object->caller = probe->thread;
		object->ledger.debt = incurred_by(probe->point);
		return IWCM_KEPT;
	}
}

static enum iwcm_breach leak_of(const struct object *object)
{
	if (!object->is_qp)
		return object->ledger.holds ? IWCM_REFERENCE_LEAKED : IWCM_KEPT;
	if (object->ledger.holds)
		return IWCM_QP_STILL_HELD;
	return object->caller ? IWCM_QP_LEAKED : IWCM_KEPT;
}

/* Another application may get the address next. */
static bool is_gone(const struct object *object, const struct iwcm_probe *probe)
{
	if (probe->point == IWCM_AT_OTHERS_CALL)
		return !object->ledger.holds;
	return object->call == IWCM_AT_DESTROY_QP && !object->caller && !object->ledger.holds;
}

static void forget(struct audit *audit, struct object *object)
{
	if (audit->objects)
		*object = audit->objects[--audit->count];
}

static int by_order(const void *one, const void *other)
{
	uint64_t first = ((const struct iwcm_probe *)one)->order,
		 second = ((const struct iwcm_probe *)other)->order;

	return (first > second) - (first < second);
}

size_t iwcm_audit(struct iwcm_probe *probes, size_t count, bool final, const struct rule_sink *sink)
{
	struct audit audit = { .sink = sink };
	size_t leaks = 0, next = 0;

	if (count)
		qsort(probes, count, sizeof(*probes), by_order);
	for (; next < count && probes[next].point != IWCM_AT_LOSS; next++) {
		const struct iwcm_probe *probe = &probes[next];
		struct object *object = find(&audit, probe);

		/* Whoever adds a device starts the wildcard listeners of others on it. */
		if (!object && probe->point <= IWCM_AT_ADD_REF &&
		    probe->point != IWCM_AT_DESTROY_LISTEN) {
			object = ARRAY_PUSH(audit.objects, audit.count);
			*object = (struct object){ probe->object, is_about_a_qp(probe->point) };
		}
		if (!object || probe->point == IWCM_AT_GET_QP)
			continue;
		report(&audit, see(object, probe));
		if (is_gone(object, probe))
			forget(&audit, object);
	}
	for (size_t i = 0; final && next == count && i < audit.count; i++) {
		report(&audit, leak_of(&audit.objects[i]));
		leaks += !!leak_of(&audit.objects[i]);
	}
	free(audit.objects);
	return leaks;
}
