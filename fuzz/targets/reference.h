/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Runs an input against the model, just as `rdmadrill run` would run its printed scenario. */

#include "input/input.h"

/*
 * Aborts if the reference fails, after printing the scenario. Ignores the other protocol's inputs.
 * With RDMADRILL_TRACE in the environment, it prints each input's verdict and trace.
 */
void reference_run(enum wire_protocol protocol, const uint8_t *bytes, size_t len);
