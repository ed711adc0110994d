# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""The layering lint, on small made-up trees."""

import json
import subprocess

import pytest

from driver.program import ROOT

SOUND = {
    "models/base/low.h": "#pragma once\nint low(void);\n",
    "models/base/low.c": '#include <stdint.h>\n#include "base/low.h"\nint low(void) { return 1; }',
    "harness/os/high.h": '#pragma once\n#include "base/low.h"\nint high(void);\n',
    "harness/os/high.c": '#include <unistd.h>\n#include "high.h"\nint high(void) { return low(); }',
    "cli/main.c": '#include "os/high.h"\nint main(void) { return high(); }',
}


def calling(name, callee):
    return {f"reports/{name}.h": f"int {name}(void);\n",
            f"reports/{name}.c": f'#include "{name}.h"\n#include "{callee}.h"\n'
                                 f"int {name}(void) {{ return {callee}(); }}"}


def build(root, changes):
    entries, directory = [], root / "build/release"
    directory.mkdir(parents=True)
    for name, text in (SOUND | changes).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for number, source in enumerate(root.rglob("*.c")):
        command = f"cc -I{root}/models -I{root}/harness -o {number}.o -c {source}"
        subprocess.run(command.split(), cwd=directory, check=True)
        entries.append({"directory": str(directory), "command": command, "file": str(source)})
    (directory / "compile_commands.json").write_text(json.dumps(entries))


def lint(root, *folders):
    done = subprocess.run([ROOT / "ci/layers.py", "--root", root, *folders], capture_output=True,
                          text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("changes", [
    {},
    {"reports/rows.def": "ROW(one)\n",
     "reports/rows.h": '#define ROW(name) int row_##name(void);\n#include "rows.def"\n',
     "reports/rows.c": '#include "rows.h"\nint row_one(void) { return 1; }'},
    {"tests/unit/free.c": "int anything;"},
    {"fuzz/targets/stub.c": '#include "base/low.h"\nint low(void) { return 0; }'},
], ids=["plain", "declared from a table", "tests are not layered", "replaced at link time"])
def test_a_sound_tree_passes(tmp_path, changes):
    build(tmp_path, changes)
    assert lint(tmp_path) == (0, "")


@pytest.mark.parametrize("changes, complaint", [
    ({"models/base/up.h": '#include "os/high.h"'}, "harness/os is above models/base"),
    ({"models/base/up.h": "#include <os/high.h>"}, "harness/os is above models/base"),
    ({"harness/os/up.h": '#include "../lab/top.h"', "harness/lab/top.h": ""},
     "harness/lab is above harness/os"),
    ({"harness/new/file.h": ""}, "harness/new is not in the table"),
    ({"extra/file.c": ""}, "extra is not in the table"),
    ({"cli/a.h": '#include "b.h"', "cli/b.h": '#include "a.h"'},
     "  cli/a.h includes cli/b.h\n  cli/b.h includes cli/a.h\n"),
    (calling("a", "b") | calling("b", "c") | calling("c", "a"),
     "  reports/b.c uses c of reports/c.c\n  reports/c.c uses a of reports/a.c\n"),
    ({"cli/lone.c": "int lone;"}, "cli/lone.c defines lone. Declare each in cli/lone.h"),
    ({"cli/all.h": "int lone(void);\n",
      "cli/lone.h": '#include "all.h"\n/* lone */ static inline int f(void) { return lone(); }\n',
      "cli/lone.c": '#include "lone.h"\nint lone(void) { return 0; }'}, "cli/lone.c defines lone."),
    ({"cli/lone.c": "int low(void) { return 0; }"}, "cli/lone.c defines low."),
    ({"models/base/io.c": "#include <stdio.h>"}, "includes stdio.h, but the models do no I/O"),
    ({"models/base/text.c": "#include <time.h>"}, "includes time.h, but the models do no I/O"),
])
def test_a_fault_is_reported_once(tmp_path, changes, complaint):
    build(tmp_path, changes)
    status, said = lint(tmp_path)
    assert status == 1 and complaint in said, said
    assert len([line for line in said.splitlines() if not line.startswith(" ")]) == 1, said


def test_folders_limit_the_report(tmp_path):
    build(tmp_path, {"cli/lone.c": "int lone;", "harness/new/file.h": ""})
    assert lint(tmp_path, "models", "harness/os") == (0, "")
    status, said = lint(tmp_path, "harness/")
    assert status == 1 and "harness/new" in said and "lone" not in said
    assert lint(tmp_path, "harnes")[0] == 2


def test_a_missing_object_file_is_no_pass(tmp_path):
    build(tmp_path, {})
    (tmp_path / "build/release/0.o").unlink()
    status, said = lint(tmp_path)
    assert status == 2 and "cmake --build" in said
