// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* global el, table, setChildren */
/* exported drawLadder */

const PAIR = / ([a-z0-9_]+)=(x?"(?:[^"\\]|\\.)*"(?:\.\.\.\(\d+ bytes\))?|\S+)/g;

const HEADER = /^(bth_|deth_|base_version|class|method|attribute)/;

// What the step has compared comes first, since a zero field is not printed.
function fieldRows(entry, findings) {
    const rows = new Map();
    for (const finding of findings)
        for (const field of finding.fields || [])
            if (!rows.has(field.name) || !field.met)
                rows.set(field.name, field);
    for (const [, name, actual] of (entry.fields || ` ${entry.text}`).matchAll(PAIR)) {
        const violation = findings.find(each => !each.fields && each.detail.includes(` has ${name}=`));
        if (!rows.has(name))
            rows.set(name, violation ? {name, actual, met: false,
                expected: violation.detail.replace(/^.*, (where |which is )?| is due$/g, "")}
                : {name, actual});
    }
    const rank = row => row.met === false ? 0 : row.expected ? 1 : HEADER.test(row.name) ? 3 : 2;
    return [...rows.values()].sort((a, b) => rank(a) - rank(b));
}

function fieldPanel(entry, findings) {
    const rows = fieldRows(entry, findings);
    const judged = rows.some(row => row.expected);
    return [
        el("h4", {}, entry.text.split(" ")[0]),
        findings.map(finding => el("p", {class: "bad"}, finding.detail)),
        rows.length ? table("fields", ["Field", "Value", judged && "Expected"].filter(Boolean),
            rows.map(row => el("tr", {class: row.met === false && "wrong"},
                el("td", {}, row.name), el("td", {}, row.actual),
                judged && el("td", {}, row.expected)))) : null,
        entry.fields && el("p", {class: "dim"}, "Other fields are zero."),
    ];
}

function traceEntryRow(entry, findings, choose) {
    const when = entry.microseconds === undefined ? entry.frame : (entry.microseconds / 1e6).toFixed(3);
    const label = entry.kind === "done" ? `returns ${entry.text}` : entry.text;
    return el("div", {class: `trace-entry ${entry.kind}${findings.length ? " offending" : ""}`, tabindex: 0,
        focus: choose},
    el("span", {class: "when"}, when), el("span", {class: "line"}, entry.line || ""),
    el("span", {class: "arrow", title: label}, entry.conn && el("b", {}, `${entry.conn}: `), label));
}

function gapRow(finding) {
    return el("div", {class: "trace-entry gap offending"}, el("span", {class: "arrow"}, finding.detail));
}

function drawLadder(detail, findings, kind, rolesUnknown) {
    const first = detail.first_entry || 0;
    const end = first + detail.ladder.length;
    const panel = el("div", {class: "panel"}, el("p", {class: "dim"}, "Click a message for its fields."));
    const gapsAt = index => findings.filter(finding => finding.before_rung === index).map(gapRow);
    const rows = detail.ladder.map((entry, index) => {
        const against = findings.filter(finding => finding.rung === first + index);
        const choose = () => setChildren(panel, fieldPanel(entry, against));
        if (against.length)
            choose();
        return [gapsAt(first + index), traceEntryRow(entry, against, choose)];
    });
    const ends = rolesUnknown ? ["first end", "second end"] : ["initiator", "responder"];
    const heads = kind === "check" ? ["frame", "", ...ends]
        : ["seconds", "line", "tester", "device", "application"];
    return el("div", {class: `ladder ${kind}`},
        el("div", {class: "diagram"},
            el("div", {class: "heads"}, heads.map(head => el("span", {}, head))),
            el("div", {class: "trace"}, rows, gapsAt(end)),
            detail.entry_count && el("p", {class: "dim"},
                `Entries ${first + 1} to ${end} of ${detail.entry_count}; the .trace file has all.`)),
        panel);
}
