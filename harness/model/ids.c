// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/ids.h"

#include "base/alloc.h"

void *model_id_find(const struct model_agent *agent, int64_t number)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].number == number)
			return agent->bindings[i].id;
	return NULL;
}

int64_t model_id_number(const struct model_agent *agent, const void *id)
{
	for (size_t i = 0; i < agent->binding_count; i++)
		if (agent->bindings[i].id == id)
			return agent->bindings[i].number;
	return -1;
}

static void *add_binding(struct model_agent *agent, int64_t number, void *id)
{
	*ARRAY_PUSH(agent->bindings, agent->binding_count) = (struct model_binding){ number, id };
	return id;
}

void *model_id_create(struct model_agent *agent, int64_t number)
{
	if (agent->libibcm)
		return add_binding(agent, number, ibcm_create_id(&agent->cm.ib, agent));
	return add_binding(agent, number, rdmacm_create_id(&agent->cm, NULL));
}

void model_id_adopt(struct model_agent *agent, void *id)
{
	add_binding(agent, AGENT_FIRST_CHILD_ID + agent->next_child++, id);
}

void model_id_destroy(struct model_agent *agent, void *id)
{
	size_t index = 0;

	while (agent->bindings[index].id != id)
		index++;
	if (agent->libibcm)
		ibcm_destroy_id(id);
	else
		rdmacm_destroy_id(id);
	agent->bindings[index] = agent->bindings[--agent->binding_count];
}
