// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* global el, table, readData */
/* exported matrixResults, matrixView */

function matrixResults(run) {
    return run.results.filter(result => /^\w+\/matrix\//.test(result.id));
}

// An InfiniBand scenario holds a state's whole row, and names each answer itself.
function answeredCells(result, state) {
    return (result.answers || []).map(answer => ({state, message: answer.name, result,
        text: answer.seen, kind: !answer.allowed ? "fail" : answer.seen === answer.usual ? "pass" : "other",
        hint: `The reference: ${answer.usual}`}));
}

// An iWARP scenario is one cell: it reaches the state through to/STATE.part, and then sends.
function sentCell(result, name) {
    const state = result.sources.map(source => source.file.match(/to\/([\w-]+)\.part$/)).find(Boolean);
    const detail = readData(`detail-${result.index}`) || {};
    const lines = (detail.text || "").split("\n");
    const ladder = detail.ladder || [];
    const start = ladder.findIndex(entry => /^send/.test(lines[entry.line - 1]));
    const after = start < 0 ? [] : ladder.slice(start + 1);
    const end = after.findIndex(entry => entry.kind === "call" || /^use.*exchange/.test(lines[entry.line - 1]));
    const answers = after.slice(0, end < 0 ? undefined : end)
        .filter(entry => entry.kind === "recv" || entry.kind === "event").map(entry => entry.text.split(" ")[0]);
    const text = start < 0 ? "not reached" : [...new Set(answers)].join("+") || "nothing";
    const fresh = (result.findings || []).some(finding => !finding.known);
    return state ? [{state: state[1], message: name.slice(state[1].length + 1), result, hint: result.message,
        text: result.verdict === "crash" ? "crash" : text,
        kind: ["warn", "fail"].includes(result.verdict) && !fresh ? "pass" : result.verdict}] : [];
}

function grid(cells, show) {
    const states = [...new Set(cells.map(cell => cell.state))];
    const messages = [...new Set(cells.map(cell => cell.message))];
    const cellAt = (state, message) => {
        const cell = cells.find(each => each.state === state && each.message === message);
        return cell ? el("td", {class: `cell ${cell.kind}`, title: cell.hint, click: () => show(cell.result.id)},
            cell.text === "nothing" ? "\u2013" : cell.text.replace(/\+/g, " + ")) : el("td");
    };
    return el("div", {class: "scroll"}, table("matrix", ["", ...states], messages.map(message =>
        el("tr", {}, el("th", {}, message), states.map(state => cellAt(state, message))))));
}

function matrixView(run, show) {
    const groups = new Map();
    for (const result of matrixResults(run)) {
        const [group, , name] = result.id.split("/");
        groups.set(group, [...groups.get(group) || [],
            ...group === "iwarp" ? sentCell(result, name) : answeredCells(result, name)]);
    }
    return el("section", {},
        el("p", {class: "dim"}, "What the device answered to each message (rows) in each state (columns). ",
            "A dash is silence. Blue differs from the reference, but is allowed; red breaks a rule. ",
            "A blank cell makes no sense or was not reached. Click one for its scenario."),
        [...groups].map(([group, cells]) => [el("h2", {}, group), grid(cells, show)]));
}
