// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* global el, readData, setChildren, resultsView, matrixResults, matrixView */
/* global headerView, diagnosesView, rulesView, listsView, progressView, changesView */

function showPage(run) {
    run.results.forEach((result, index) => Object.assign(result, {index}));
    const [results, filter] = resultsView(run);
    const main = el("main");
    const show = words => {
        filter(words);
        choose("results");
    };
    const tabs = [
        ["results", {run: "Scenarios", check: "Connections", fuzz: "Findings"}[run.kind], () => results],
        run.rules.length && ["rules", "Rules", () => rulesView(run, show)],
        matrixResults(run).length && ["matrix", "State by message", () => matrixView(run, show)],
        (run.must_pass || run.waivers) && ["lists", "Must-pass lists", () => listsView(run, show)],
    ].filter(Boolean);
    const nav = el("nav", {},
        tabs.map(([id, title]) => el("button", {id: `tab-${id}`, click: () => choose(id)}, title)));

    function choose(wanted) {
        for (const button of nav.children)
            button.setAttribute("aria-current", button.id === `tab-${wanted}`);
        setChildren(main, [tabs.find(([id]) => id === wanted)[2]()]);
    }

    document.getElementById("fallback").replaceWith(
        ...[headerView(run), run.kind === "fuzz" && progressView(run),
            run.kind === "check" && diagnosesView(run, show), run.changes && changesView(run), nav,
            main].filter(Boolean));
    // A link may name a scenario, as in report.html#ibcm/active/connect.
    if (location.hash)
        filter(decodeURIComponent(location.hash.slice(1)));
    choose("results");
}

showPage(readData("index-0"));
