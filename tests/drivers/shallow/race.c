// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The endpoint's state must not change between two locked sections, and nothing ensures it. */
// target: siw
// @ sw/siw/siw_cm.c | siw_accept | before
static noinline void planted_race(struct siw_cep *cep)
{
	static DEFINE_MUTEX(lock);
	int state;

	mutex_lock(&lock);
	state = cep->state;
	mutex_unlock(&lock);
	mutex_lock(&lock);
	WARN_ON(state != cep->state);
	mutex_unlock(&lock);
}

// @ sw/siw/siw_cm.c | siw_accept | start
planted_race(id->provider_data);
