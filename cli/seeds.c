// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/seeds.h"

#include <stdlib.h>

#include "campaign/corpus.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "model/model.h"

enum dialect scenario_dialect(const struct scenario *scenario)
{
	struct target model = target_model_for(scenario->protocols, scenario->needs);

	return dialect_of(&model);
}

enum exit_status command_seeds(const struct options *options)
{
	struct selection selection;
	struct error error;
	enum exit_status status = selection_load(&selection, options, false);

	status = status ? status : output_claim(options, OUTDIR_SEEDS, NULL);
	for (size_t i = 0; !status && i < selection.count; i++) {
		enum dialect dialect = scenario_dialect(selection.scenarios[i]);
		char *directory = text_format("%s/%s", options->out, dialect_name(dialect));

		if (corpus_add_seeds(directory, selection.scenarios[i], dialect, &error))
			status = print_error(EXIT_SETUP, "%s", error.message);
		free(directory);
	}
	selection_free(&selection);
	return status;
}
