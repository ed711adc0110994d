/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Commands that go to the kernel past librdmacm, whole or damaged. */

#include "request.h"

command_handler call_ucma;
