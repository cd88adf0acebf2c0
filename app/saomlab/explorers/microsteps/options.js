// An actor's options: as a table grouped by kind of move, as a sum in words, and as marks on the graph.
const KINDS = {
  answer: {title: "Return a tie", tone: "added"},
  add_new: {title: "Add a one-way tie", tone: "added"},
  drop_one_way: {title: "Drop a one-way tie", tone: "dropped"},
  drop_mutual: {title: "Drop a mutual tie", tone: "dropped"},
  up: {title: "Step up", tone: "added"},
  down: {title: "Step down", tone: "dropped"},
  keep: {title: "Change nothing", tone: "neutral"},
  drift: {title: "Drift", tone: "neutral"},
}
const MOST_LISTED = 2
const MOST_ARROWS = 8
const isTie = (kind) => ["answer", "add_new", "drop_one_way", "drop_mutual"].includes(kind)
const sum = (values) => values.reduce((total, value) => total + value, 0)
const swatch = ({colour}) => `<i class="swatch" style="background: ${colour}"></i>`

function optionsOf(details) {
  return details.choices.map((choice, index) => ({
    choice, index, kind: details.kinds[index], utility: details.utility[index], probability: details.probability[index],
    baseline: details.baseline?.[index], taken: details.taken && details.taken[index] / sum(details.taken),
    changes: details.changes[index], parts: details.changes[index].map((change, k) => change * details.terms[k].weight),
  }))
}

// Contributions stack outwards from zero, and a diamond marks their sum.
function stack(option, terms, reach) {
  const place = (value) => 50 + 48 * value / reach
  const ends = [0, 0]
  const bars = option.parts.map((part, k) => {
    if (!part) return ""
    const from = ends[+(part > 0)]
    ends[+(part > 0)] += part
    return `<i style="left: ${place(Math.min(from, from + part))}%; width: ${48 * Math.abs(part) / reach}%;
      background: ${terms[k].colour}"></i>`
  })
  return `<span class="stack">${bars.join("")}<b style="left: ${place(option.utility)}%"></b></span>
    <span class="figure">${number(option.utility)}</span>`
}

// The probability of some options together, with marks for their baseline and their share of the repeats.
function meter(options, tone) {
  const total = (name) => sum(options.map((option) => option[name]))
  const marks = ["baseline", "taken"].filter((name) => Number.isFinite(total(name)))
    .map((name) => `<b class="${name}" style="left: ${100 * total(name)}%"></b>`)
  return `<span class="meter"><i style="width: ${100 * total("probability")}%; background: var(--${tone})"></i>${marks.join("")}</span>
    <span class="figure">${escape(chance(total("probability")))}</span>`
}

function optionTable(details, options, names, chosen, unfolded) {
  const side = (option, sign) => sum(option.parts.map((part) => Math.max(0, sign * part)))
  // The scale moves in jumps, so that a slider is seen to move the bars.
  const reach = 2 ** Math.ceil(Math.log2(Math.max(2, ...options.flatMap((one) => [side(one, 1), side(one, -1)]))))
  const drifting = options[0].kind === "drift"
  const row = (option, label, style = "") => `<button class="row ${style}" value="${option.index}"
    ${option === chosen ? 'aria-pressed="true"' : ""}><span class="name">${label}</span>
    ${stack(option, details.terms, reach)}${drifting ? "" : meter([option], KINDS[option.kind].tone)}</button>`
  const groups = Object.entries(KINDS).map(([kind, {title, tone}]) => {
    let members = options.filter((option) => option.kind === kind)
    if (!members.length) return ""
    if (!isTie(kind)) {
      const level = details.value === null || drifting ? null : details.value + members[0].choice
      return row(members[0], level === null ? title : kind === "keep" ? `Stay at ${level}` : `${title} to ${level}`, "kind")
    }
    let listed = members
    if (options.length > 8) {
      members = members.toSorted((a, b) => b.probability - a.probability)
      const all = unfolded.has(kind) || members.length <= MOST_LISTED + 1
      listed = members.filter((option, rank) => all || rank < MOST_LISTED || option === chosen)
    }
    const rest = members.filter((option) => !listed.includes(option))
    const total = (some) => meter(some, tone)
    const more = !rest.length && !unfolded.has(kind) ? "" : `<button class="row wide more" data-kind="${kind}">
      <span class="name">${rest.length ? `${rest.length} more…` : "Fewer"}</span>${rest.length ? total(rest) : ""}</button>`
    return `<div class="row wide kind" role="heading" aria-level="3"><span class="name">${title}</span>${total(members)}</div>
      ${listed.map((option) => row(option, `→ ${escape(names[option.choice])}`)).join("")}${more}`
  })
  return `<div class="${options.length <= 5 ? "roomy" : ""}"><div class="row heads"><span></span><span>${drifting ? "Inputs × weights" : "Utility"}</span>
    <span>${drifting ? "" : "Probability"}</span></div>${groups.join("")}</div>`
}

function working(details, option, names) {
  const title = isTie(option.kind)
    ? `${KINDS[option.kind].title}: ${names[details.actor]} → ${names[option.choice]}` : KINDS[option.kind].title
  const order = [...details.terms.entries()]
  if (order.length > 4) order.sort(([a], [b]) => Math.abs(option.parts[b]) - Math.abs(option.parts[a]))
  const rows = order.map(([k, term]) => option.changes[k] || order.length <= 4 ?
    `<tr><td>${swatch(term)}${escape(term.words)}<td>${number(option.changes[k], option.changes[k] % 1 ? 2 : 0)}
      <td>× ${number(term.weight, Math.abs(term.weight * 100 - Math.round(term.weight * 100)) > 1e-6 ? 3 : 2)}<td>= ${number(option.parts[k])}` : "")
  const total = sum(details.utility.map(Math.exp))
  const ending = option.kind === "drift"
    ? `Its value is ${number(details.value)}, and is pushed ${option.utility > 0 ? "up" : "down"}. Noise comes on top.`
    : total < 1e5 ? `Probability = e<sup>${number(option.utility)}</sup> / ${number(total)} = <b>${escape(chance(option.probability))}</b>
      <div class="aside">${number(total)} is the sum of e<sup>utility</sup> over all ${details.utility.length} options.</div>` : `Probability <b>${escape(chance(option.probability))}</b>`
  const beside = option.kind === "drift" ? [] : [
    details.baseline && `<b class="baseline"></b> baseline ${escape(chance(option.baseline))}`,
    details.taken && `<b class="taken"></b> taken ${details.taken[option.index]} of ${sum(details.taken).toLocaleString("en")}`,
  ].filter(Boolean)
  return `<div class="terms"><table><tr><th colspan="3">${escape(title)}<th>${number(option.utility)}${rows.join("")}</table></div>
    <div>${ending}</div><div class="legend">${beside.map((words) => `<span>${words}</span>`).join("")}</div>`
}

// The ties and actors that fill the catalogue's patterns, for the terms that this option changes.
function behind(details, option, {ties, count}) {
  const bound = isTie(option.kind) ? {i: details.actor, j: option.choice} : {i: details.actor}
  const marks = {arrows: [], rings: []}
  const pairOf = (part, actors) => [...part.slice(-2)].map((letter) => actors[letter])
  const holds = (part, actors) => {
    const [from, to] = pairOf(part, actors)
    return ties.has(from * count + to) !== part.startsWith("!")
  }
  for (const [k, {patterns, colour}] of details.terms.entries()) {
    for (const pattern of option.changes[k] ? patterns : []) {
      const parts = pattern.split(" ").filter((part) => part && part[0] !== "*")
      const freeIn = (part) => [...part.slice(-2)].find((letter) => !(letter in bound))
      const fixed = parts.filter((part) => !freeIn(part))
      if (!fixed.every((part) => holds(part, bound))) continue
      const found = [...new Set(parts.map(freeIn).filter(Boolean))].flatMap((letter) => {
        const own = parts.filter((part) => freeIn(part) === letter)
        return own.every((part) => part[0] === "!") ? [] : [...Array(count).keys()]
          .filter((actor) => !Object.values(bound).includes(actor))
          .map((actor) => ({actor, own, actors: {...bound, [letter]: actor}}))
          .filter(({actors}) => own.every((part) => holds(part, actors)))
      })
      if (!found.length && fixed.length < parts.length) continue
      for (const {actor, own, actors} of [{own: fixed, actors: bound}, ...found]) {
        if (actor !== undefined) marks.rings.push({actor, colour})
        for (const [from, to] of own.filter((part) => part[0] !== "!").map((part) => pairOf(part, actors))) {
          marks.arrows.push({from, to, colour, width: 2.4})
        }
      }
    }
  }
  return marks
}

function marksOf(details, options, pointed, state, colourOf) {
  const ego = details.actor
  const percent = (value) => value < 0.0095 ? `${(100 * value).toFixed(1)}%` : `${Math.round(100 * value)}%`
  const shown = pointed ? [pointed] : options.toSorted((a, b) => b.probability - a.probability).slice(0, options.length > 40 ? 4 : MOST_ARROWS)
  const marks = pointed ? behind(details, pointed, state) : {arrows: [], rings: []}
  for (const {kind, choice, probability} of shown.filter((option) => isTie(option.kind))) {
    if (probability < 0.01 && !pointed && options.length > MOST_ARROWS) continue
    const colour = colourOf(KINDS[kind].tone)
    marks.arrows.push({from: ego, to: choice, colour, width: 0.7 + 4 * Math.sqrt(probability), dash: KINDS[kind].tone === "added"})
    ;(marks.notes ??= []).push({actor: choice, from: ego, colour, text: `${KINDS[kind].tone === "added" ? "add" : "drop"} ${percent(probability)}`})
  }
  const signs = {down: "↓", keep: "stay", up: "↑"}
  const own = options.filter((option) => !isTie(option.kind) && (!pointed || option === pointed)).map((option) =>
    option.kind === "drift" ? `drift ${number(option.utility)}` : `${signs[option.kind]} ${percent(option.probability)}`)
  if (own.length && (options.length <= 40 || pointed)) (marks.notes ??= []).unshift({actor: ego, colour: colourOf("selected"), text: own.join("  ")})
  return {...marks, rings: [...marks.rings, {actor: ego}], fade: Boolean(pointed) || options.length > MOST_ARROWS}
}
