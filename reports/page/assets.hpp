#pragma once

#include <string_view>

namespace ppt::page {

inline constexpr std::string_view kStyle = R"css(
h1, summary, p, li, small { overflow-wrap: anywhere }
h1 { margin-bottom: .1em }
h3 { margin: 1.2em 0 .2em }
small { display: block; color: #55606e }
th, td { white-space: nowrap }
a { color: #005f96 }
summary { cursor: pointer }
.bar { background: linear-gradient(to left, #fbd3b4 var(--share), transparent var(--share)) }
.na { color: #76828f; font-style: italic }

.scroll { max-height: 70vh; overflow: auto }
.scroll table { display: table }
.scroll th { position: sticky; top: 0; background: #fff }
.wide { width: 100% }
.wide td { vertical-align: top }
.wide .text { text-align: left; white-space: normal; min-width: min(22em, 100%) }
.wide td:first-child { white-space: normal; overflow-wrap: anywhere; min-width: 8em }

.groups header, .groups summary, .groups details > div { display: flex; min-width: 560px; padding: .2em 0 }
.groups header { position: sticky; top: 0; background: #fff; font-weight: 700 }
.groups header, .groups details { border-bottom: 1px solid #e6e9ee }
.groups span { flex: 0 0 7.5em; text-align: right; font-variant-numeric: tabular-nums }
.groups span:first-child { flex: 1; text-align: left; overflow-wrap: anywhere; padding-left: calc(.8em + var(--depth, 0) * 1.2em) }
.groups summary { background: linear-gradient(to right, #fde9d9 var(--share), transparent var(--share)) }
.groups summary span:first-child::before { content: "\25b8\a0" }
.groups [open] > summary span:first-child::before { content: "\25be\a0" }
.groups details > div { color: #55606e }
.groups details > div span:first-child { padding-left: calc(2.8em + var(--depth) * 1.2em) }

.kernel { border-bottom: 1px solid #d5dae1; padding: .4em 0 }
.kernel[open] { padding-bottom: 2em }
.kernel > summary { font-size: 1.1em }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(330px, 100%), 1fr)); gap: 0 1.5em }
.figures figure { margin: .6em 0 }
.legend { margin: 0; font-size: 13px }
.stack { display: flex; height: 26px; margin: .6em 0 }
.cycles, .watts { display: table; width: 100%; font-size: 13px }
.cycles td, .watts td { padding: .1em .3em }
.memory { margin-top: .6em; font-size: 13px; text-align: center }
.memory .box { border: 1px solid #86c8ee; border-radius: 4px; background: #eef7fd; padding: .35em }
.memory .link { padding: .3em; color: #55606e }
.memory span { margin: 0 .6em }

.source p { margin: .4em 0 }
.listing { max-height: 80vh; overflow: auto; border: 1px solid #d5dae1; font-size: 12px }
.listing > * { min-width: 900px }
.listing > div { content-visibility: auto; contain-intrinsic-height: auto 1900px }
.listing header { position: sticky; top: 0; z-index: 1; background: #fff; border-bottom: 1px solid #d5dae1 }
.listing table, .listing tbody { display: block; overflow: visible }
.listing tr { display: grid; grid-template-columns: 4.5em 1fr 8em 4.5em 6.5em 7em 6.5em 10.5em; scroll-margin: 8em }
.listing td, .listing th { padding: 0 .4em; border: 0; white-space: normal }
.listing td:first-child { color: #55606e }
.listing tr > :nth-child(2), .listing tr > :nth-child(8) { text-align: left }
.listing td:nth-child(2) { font-family: ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
.listing .cuda { background: #eef1f5; font-weight: 600 }
.listing .file { background: #1c2430; color: #fff }
.listing .ptx { color: #2c7a62 }
.listing .ptx td:nth-child(2), .listing .run td:nth-child(2) { padding-left: 2.5em }
.listing .waste { background: #ffe3e0; color: #a51d00; font-weight: 700 }
.listing tr:target, .listing tr:hover { outline: 1px solid #0072b2; outline-offset: -1px }
.source:has(input.ptx:not(:checked)) > .listing .ptx,
.source:has(input.run:not(:checked)) > .listing .run { display: none }

@media (max-width: 700px) {
  .wide tr { display: flex; flex-wrap: wrap; border-bottom: 1px solid #e6e9ee; padding: .3em 0 }
  .wide tr:first-child, .wide td:empty { display: none }
  .wide td { border: 0; padding: 0; margin-right: .8em; white-space: normal; text-align: left }
  .wide td:first-child, .wide .text { width: 100% }
  .wide td[data-label]::before { content: attr(data-label) " "; color: #55606e }
  .groups header, .groups summary, .groups details > div { min-width: 0 }
  .groups span:nth-child(2), .groups span:nth-child(3) { display: none }
  .groups span:nth-child(n + 4) { flex: 0 0 5em }
  .listing > * { min-width: 820px }
}
)css";

// A closed kernel's markup lies in a `noscript`, which is mere text where scripts run. So the
// browser builds it only when it is opened, and a page of many kernels loads fast.
inline constexpr std::string_view kScript = R"js(
function unfold(kernel) {
  const held = kernel.querySelector(":scope > noscript");
  if (held) held.outerHTML = held.textContent;
}
function show(id) {
  const kernel = document.getElementById(id.split("-")[0]);
  if (!kernel) return;
  unfold(kernel);
  kernel.open = true;
  document.getElementById(id)?.scrollIntoView();
}
addEventListener("toggle", event => unfold(event.target), true);
addEventListener("click", event => event.target.hash && show(event.target.hash.slice(1)));
addEventListener("hashchange", () => show(location.hash.slice(1)));
show(location.hash.slice(1));
)js";

}  // namespace ppt::page
