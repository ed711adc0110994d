// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* global el, table */
/* exported changesView */

function lineRanges(lines) {
    const firsts = lines.filter((line, i) => line !== lines[i - 1] + 1);
    const lasts = lines.filter((line, i) => line !== lines[i + 1] - 1);
    return firsts.map((first, i) => first === lasts[i] ? first : `${first}-${lasts[i]}`).join(", ");
}

function changedFunctions(kind, title, groups, headings = [], more = () => []) {
    return groups.length ? [el("h3", {}, title),
        table(kind, ["Function", "File", "Lines", "Deleted at", ...headings], groups.map(group => el("tr", {},
            [group.function, group.file, lineRanges(group.lines), lineRanges(group.deleted), ...more(group)]
                .map(text => el("td", {}, text)))))] : null;
}

function changesView(run) {
    const changes = run.changes;
    if (!changes.compared_with)
        return el("section", {id: "changes"},
            el("p", {}, "Changed lines are not known: neither git nor Debian has a source to compare with."));
    const failing = run.results.filter(result => result.fails_run).length;
    const unnamed = changes.unmeasured_count - changes.unmeasured.length;
    const remark = [
        [!changes.lines.length, changes.unmeasured_count ? "" : "No code has changed."],
        [failing, changes.suspects.length ? "" : "No failing scenario runs through a changed line that is measured."],
        [true, changes.unreached.length + changes.undecided.length ? ""
            : "The scenarios reach every changed statement that is measured."],
    ].find(([applies]) => applies)[1];
    return el("section", {id: "changes"},
        el("h2", {}, "Changed code"),
        el("p", {}, `Compared with ${changes.compared_with}. ${remark}`),
        changedFunctions("suspects", "The failing scenarios run through", changes.suspects,
            ["Failing scenarios", "Other scenarios"],
            group => [`${group.certain ? "" : "perhaps "}${group.failing} of ${failing}`, group.others]),
        changedFunctions("unreached", "No scenario of this run reaches", changes.unreached),
        changedFunctions("undecided", "The coverage cannot tell for", changes.undecided),
        changes.unmeasured.length ? el("p", {id: "unmeasured"},
            `Not measured: ${changes.unmeasured.join(", ")}${unnamed ? ` and ${unnamed} more` : ""}`) : null);
}
