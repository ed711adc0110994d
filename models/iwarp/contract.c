// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "iwarp/contract.h"

static const struct {
	enum iwcm_debt owed, then;
} transitions[] = {
	[IWCM_REPLY] = { IWCM_OWES_REPLY, IWCM_OWES_CLOSE },
	[IWCM_FAILED_REPLY] = { IWCM_OWES_REPLY, IWCM_HAS_PAID },
	[IWCM_ESTABLISHMENT] = { IWCM_OWES_ESTABLISHED, IWCM_OWES_CLOSE },
	[IWCM_DISCONNECTION] = { IWCM_OWES_CLOSE, IWCM_OWES_CLOSE },
	[IWCM_CLOSURE] = { IWCM_OWES_CLOSE, IWCM_HAS_PAID },
};

enum iwcm_breach iwcm_ledger_call_failed(struct iwcm_ledger *ledger, enum iwcm_debt incurred)
{
	bool raised = ledger->debt != incurred;

	ledger->debt = IWCM_OWES_NOTHING;
	return raised ? IWCM_EVENT_FOR_FAILED_CALL : IWCM_KEPT;
}

enum iwcm_breach iwcm_ledger_event(struct iwcm_ledger *ledger, enum iwcm_promise event)
{
	if (!ledger->holds)
		return IWCM_EVENT_WITHOUT_REFERENCE;
	if (ledger->debt == transitions[event].owed) {
		ledger->debt = transitions[event].then;
		return IWCM_KEPT;
	}
	/* iw_cm ignores a DISCONNECT wherever it makes no sense. */
	if (event == IWCM_DISCONNECTION)
		return IWCM_KEPT;
	if (ledger->debt == IWCM_HAS_PAID)
		return IWCM_EVENT_AFTER_THE_END;
	if (event == IWCM_CLOSURE && ledger->debt != IWCM_OWES_NOTHING)
		return IWCM_CLOSE_BEFORE_ESTABLISHED;
	return IWCM_EVENT_NOT_OWED;
}

enum iwcm_breach iwcm_ledger_release(struct iwcm_ledger *ledger)
{
	if (!ledger->holds)
		return IWCM_RELEASE_WITHOUT_HOLD;
	ledger->holds--;
	if (!ledger->holds &&
	    (ledger->debt == IWCM_OWES_REPLY || ledger->debt == IWCM_OWES_ESTABLISHED))
		return IWCM_RELEASE_WITH_EVENT_OWED;
	return IWCM_KEPT;
}
