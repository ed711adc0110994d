/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Scenarios that put each message to each state, written from the transition tables. */

#include "matrix/ibcm.h"
#include "matrix/iwarp.h"
#include "matrix/rdmacm.h"
