# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Drives the built program for the tests. It holds no protocol logic."""
