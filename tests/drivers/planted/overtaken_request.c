// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A listener keeps the freed record of a half-sent MPA Request that was overtaken and then
 * closed, and the next Request writes to it.
 */
// target: siw
// kind: sequence
// @ sw/siw/siw_cm.h | siw_cep | below struct siw_cep *listen_cep;
	struct siw_stall *first_stall; /* of a listener */
	struct siw_stall *own_stall;
// @ sw/siw/siw_cm.c | siw_proc_mpareq | before
struct siw_stall {
	unsigned int overtaken;
};

static void siw_end_stall(struct siw_cep *cep, bool closed)
{
	struct siw_stall *stall = cep->own_stall;

	if (!stall)
		return;
	if (cep->listen_cep && !(closed && stall->overtaken))
		cep->listen_cep->first_stall = NULL;
	cep->own_stall = NULL;
	kfree(stall);
}

static noinline void planted_overtaken_request(struct siw_cep *cep, int rv)
{
	struct siw_cep *listener = cep->listen_cep;

	if (rv != -EAGAIN) {
		siw_end_stall(cep, false);
		if (!rv && listener->first_stall)
			listener->first_stall->overtaken++;
	} else if (!listener->first_stall) {
		cep->own_stall = kzalloc(sizeof(*cep->own_stall), GFP_KERNEL);
		listener->first_stall = cep->own_stall;
	}
}

// @ sw/siw/siw_cm.c | siw_proc_mpareq | below rv = siw_recv_mpa_rr(cep);
	planted_overtaken_request(cep, rv);
// @ sw/siw/siw_cm.c | siw_cm_work_handler | above siw_cep_set_free(cep->listen_cep);
				if (rv != -EAGAIN)
					siw_end_stall(cep, false);
// @ sw/siw/siw_cm.c | siw_cm_work_handler | below case SIW_CM_WORK_PEER_CLOSE:
		siw_end_stall(cep, true);
// @ sw/siw/siw_cm.c | siw_cm_work_handler | below case SIW_CM_WORK_MPATIMEOUT:
		siw_end_stall(cep, false);
