// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/ids.h"

#include <errno.h>
#include <inttypes.h>

#include "base/alloc.h"

struct model_binding *model_binding_find(const struct model_agent *agent, int64_t number)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].number == number)
			return &agent->bindings[i];
	return NULL;
}

struct model_binding *model_binding_of(const struct model_agent *agent, const void *id)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].id == id)
			return &agent->bindings[i];
	return NULL;
}

int64_t model_id_number(const struct model_agent *agent, const void *id)
{
	const struct model_binding *binding = model_binding_of(agent, id);

	return binding ? binding->number : -1;
}

static struct model_binding *add_binding(struct model_agent *agent, int64_t number, void *id)
{
	struct model_binding *binding = ARRAY_PUSH(agent->bindings, agent->binding_count);

	*binding = (struct model_binding){ number, id };
	return binding;
}

struct model_binding *model_id_create(struct model_agent *agent, int64_t number)
{
	if (agent->libibcm)
		return add_binding(agent, number, ibcm_create_id(&agent->cm.ib, agent));
	return add_binding(agent, number, rdmacm_create_id(&agent->cm, NULL));
}

struct model_binding *model_id_adopt(struct model_agent *agent, void *id)
{
	return add_binding(agent, AGENT_FIRST_CHILD_ID + agent->next_child++, id);
}

void model_id_wake(struct model_agent *agent, struct model_binding *binding, int err)
{
	text_add(&agent->output, "done tag=%" PRId64 " error=%d\n", binding->waiting_tag, -err);
	binding->waiting_tag = 0;
	binding->waits_for_request = false;
	agent->waiting_count--;
}

void model_id_destroy(struct model_agent *agent, void *id)
{
	struct model_binding *binding = model_binding_of(agent, id);

	if (binding->waiting_tag)
		model_id_wake(agent, binding, -EINTR);
	if (agent->libibcm)
		ibcm_destroy_id(id);
	else
		rdmacm_destroy_id(id);
	*binding = agent->bindings[--agent->binding_count];
}

void model_id_destroy_all(struct model_agent *agent)
{
	while (agent->binding_count)
		model_id_destroy(agent, agent->bindings->id);
}
