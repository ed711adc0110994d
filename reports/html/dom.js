// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* exported el, table, readData, setChildren */
"use strict";

// Strings become text nodes and never markup, since many come from the device.
function el(tag, attributes, ...children) {
    const svg = ["svg", "polyline", "line", "text", "circle"].includes(tag);
    const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag)
        : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes || {})) {
        if (typeof value === "function")
            node.addEventListener(name, value);
        else if (value !== undefined && value !== false)
            node.setAttribute(name, value);
    }
    return setChildren(node, children);
}

function setChildren(node, children) {
    node.replaceChildren(...children.flat(3).filter(child => child || child === 0));
    return node;
}

function table(kind, headings, rows) {
    return el("table", {class: kind},
        el("thead", {}, el("tr", {}, headings.map(heading => el("th", {}, heading)))),
        el("tbody", {}, rows));
}

function readData(id) {
    const block = document.getElementById(id);
    return block && JSON.parse(block.textContent);
}
