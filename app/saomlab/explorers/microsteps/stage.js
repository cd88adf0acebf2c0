const HINT = matchMedia("(hover: none)").matches
  ? "Tap an option to see why; tap again to choose it." : "Point at an option to see why; click to choose it."

function waiting(details, wait) {
  const total = sum(details.rates.map(([, rate]) => rate))
  const reach = Math.max(4, 1.1 * wait * total)
  const point = (x) => `${10 + 280 * x / reach},${115 - 100 * Math.exp(-x)}`
  const curve = Array.from({length: 41}, (_, k) => point(k * reach / 40)).join(" ")
  const [drawn, mean] = [wait * total, 1].map((x) => 10 + 280 * x / reach)
  return `<p>Everybody's rates add up to <b>${number(total, 1)}</b> opportunities a period, so the wait for the next
    is exponential, with mean 1 / ${number(total, 1)} = ${(1 / total).toPrecision(3)}.</p>
    <svg viewBox="0 0 300 150" role="img" aria-label="The density of the waiting time">
      <polygon points="10,115 ${curve} 290,115" fill="var(--exact)" opacity="0.16"/>
      <polyline points="${curve}" fill="none" stroke="var(--exact)" stroke-width="2.5"/>
      <path d="M10 115H290M10 115v4M${mean} 115v4" stroke="var(--muted)"/><text x="10" y="130" text-anchor="middle">0</text>
      <text x="${mean}" y="130" text-anchor="middle">mean</text><text x="290" y="130" text-anchor="end">Waiting time</text>
      <path d="M${drawn} 115V22" stroke="var(--simulated)" stroke-width="2.5"/>
      <text x="${Math.min(drawn - 2, 215)}" y="12" style="fill: var(--simulated-ink); font-weight: 700">drawn: ${wait.toPrecision(3)}</text></svg>`
}

function journey({path: [times, values], utility: [drift], variable}) {
  const [low, high] = [Math.min(...values) - 0.5, Math.max(...values) + 0.5]
  const point = (time, value) => [30 + 250 * time, 100 - 92 * (value - low) / (high - low)]
  const [x, y] = point(times.at(-1), values.at(-1))
  const levels = [low, high].map((level) => `<text x="26" y="${point(0, level)[1] + 3}" text-anchor="end">${number(level, 1)}</text>`)
  return `<svg viewBox="0 0 300 120" role="img" aria-label="The path so far">
    <path d="M30 8V100H280" fill="none" stroke="var(--muted)"/>${levels.join("")}<text x="30" y="114">0</text>
    <text x="155" y="114" text-anchor="middle">${escape(variable)} over the period</text><text x="280" y="114" text-anchor="end">1</text>
    <polyline points="${times.map((time, k) => point(time, values[k])).join(" ")}" fill="none" stroke="var(--simulated)" stroke-width="2"/>
    <circle cx="${x}" cy="${y}" r="3.5" fill="var(--selected)"/>
    <text x="${x + 6}" y="${y + 4}" style="fill: var(--selected); font-size: 14px">${drift > 0 ? "↗" : drift < 0 ? "↘" : "→"}</text></svg>`
}

function lottery(details, name, drawn) {
  const total = sum(details.rates.map(([, rate]) => rate))
  const rows = details.rates.map(([variable, rate]) => `<div class="row wide ${variable === drawn ? "kind" : ""}">
    <span class="name">${escape(variable)}: ${number(rate, 1)} in all</span>${meter([{probability: rate / total}], "selected")}</div>`)
  const own = details.rates.find(([variable]) => variable === drawn)[2]
  const drawing = rows.length > 1 ? "One actor and one variable are drawn" : "One actor is drawn"
  return `<p>${drawing}, in proportion to their rates.</p>${rows.length > 1 ? rows.join("") : ""}
    <p>${name}'s rate for ${escape(drawn)} is ${number(own)}, so the chance of being drawn for it is
    ${number(own)} / ${number(total, 1)} = <b>${escape(chance(own / total))}</b>.</p>
    <p class="aside">An opportunity is not yet a change. Tap another actor in the graph to give it to them.</p>`
}

export function render({model, el}) {
  el.innerHTML = `<div class="board"><header><h2></h2><div class="variables" tabindex="-1"></div></header>
    <div class="body" tabindex="-1"></div><div class="working"></div></div>`
  const [title, tabs, body, below] = ["h2", ".variables", ".body", ".working"].map((selector) => el.querySelector(selector))
  const [known, unfolded] = [new Map(), new Set()]
  const colourOf = (name) => model.palette[name]
  let [state, asked, options, marked] = [null, null, [], ""]

  function mark(marks) {
    const written = JSON.stringify(marks)
    if (written !== marked) announce(`${model.graph}-marks`, marks)
    marked = written
  }

  function fetchFrom(step) {
    if (asked !== null) return
    asked = step
    model.send_msg([step, "details"])
  }

  function show({run, step, stage, over, count, fast, pointed}) {
    const details = known.get(step)
    const [ego, alter, change] = [run.actor[step], run.alter[step], run.change[step]]
    const name = called(run.actors[details?.actor ?? ego] ?? "")
    const variable = run.variables[run.variable[step]]?.name
    if (!details && !over && !fast) fetchFrom(step)
    if (!count && details) stage = OPTIONS
    else if (over) {
      const words = `<p>${count} opportunities came in this period. Surveys at its two ends would see only the net
        differences, since an opportunity can pass unused and a change can be undone.</p>`
      return {heading: "The end of the period", words, marks: {}}
    }
    const made = {rings: [{actor: ego}], arrows: [], notes: []}
    const colour = colourOf(change > 0 ? "added" : change < 0 ? "dropped" : "selected")
    if (alter >= 0) made.arrows.push({from: ego, to: alter, colour, width: 3, dash: change < 0})
    else made.notes.push({actor: ego, colour, text: change ? `${change > 0 ? "↑" : "↓"} ${variable}` : "stays"})
    const marks = [{}, {rings: made.rings}, {rings: made.rings}, made][stage]
    if (!details || fast) {
      return {heading: fast ? "Playing" : "…", words: fast ? '<p class="muted">Pause or slow down to see the options.</p>' : "", marks}
    }
    const note = step < run.settled ? '<p class="muted">This step was taken before you moved a weight.</p>' : ""
    if (stage === WAIT) {
      const drifting = run.variables.filter(({kind}) => kind === "continuous").map((one) => escape(one.name))
      const meanwhile = drifting.length ? `<p>Meanwhile everybody's ${drifting.join(" and ")} drifts.</p>` : ""
      return {heading: "Time passes", words: waiting(details, run.time[step] - (run.time[step - 1] ?? 0)) + meanwhile + note, marks}
    }
    const given = run.forced[step] ? '<p class="muted">This step was set by hand.</p>' : ""
    if (stage === WHO) return {heading: `${name} gets an opportunity`, words: lottery(details, name, variable) + given + note, marks}

    options = optionsOf(details)
    const drifting = options[0].kind === "drift"
    const choice = details.value !== null ? change : alter >= 0 ? alter : ego
    const chosen = stage === CHOICE && !drifting ? options.find((option) => option.choice === choice) : undefined
    const focus = options[pointed?.option] ??
      options.find((one) => isTie(one.kind) && String(pointed?.tie) === String([details.actor, one.choice]))
    const explained = focus ?? chosen ?? options.reduce((best, one) => one.probability > best.probability ? one : best)
    const hint = drifting ? journey(details) : `<p class="aside">${HINT}</p>`
    return {
      heading: drifting ? `What moves ${name}` : stage === CHOICE ? happened(run, step) : `${name}'s options`,
      words: optionTable(details, options, run.actors, chosen, unfolded) + hint + note,
      sum: working(details, explained, run.actors),
      variable: details.variable,
      marks: !state || stage === CHOICE && !focus ? marks : marksOf(details, options, focus, state, colourOf),
    }
  }

  const {shared, listen, drawSoon, ask} = join(model, (now) => {
    const shown = show(now)
    const offered = shown.variable && now.run.variables.length > 1 ? now.run.variables : []
    const news = title.written && title.written !== shown.heading && !now.playing
    write(title, shown.heading)
    if (news) announce("lab-say", title.textContent)
    write(tabs, offered.map(({name}, k) => `<button value="${k}" aria-pressed="${name === shown.variable}">${escape(name)}</button>`).join(""))
    write(body, shown.words)
    write(below, shown.sum ?? "")
    const tie = now.pointed?.tie
    const cell = tie && !shown.marks.fade ? [{from: tie[0], to: tie[1], colour: colourOf("selected"), width: 2, dash: true}] : []
    mark({...shown.marks, arrows: [...cell, ...shown.marks.arrows ?? []]})
  })

  function learn(details) {
    for (const one of details) known.set(one.step, one)
  }
  function takeRun() {
    if (!model.run.revision) return
    known.clear()
    learn(model.run.details)
    shared.share({run: model.run})
  }
  model.on("run", takeRun)
  model.on("msg:custom", ({revision, details}) => {
    asked = null
    if (revision === model.run.revision) learn(details)
    drawSoon()
  })
  listen(`${model.graph}-state`, (latest) => {
    if (latest.stamp === state?.stamp) return
    // The graph may have started too late for the last marks.
    if (!state) marked = ""
    state = latest
    drawSoon()
  })
  listen(`${model.graph}-tap`, (actor) => ask("actor", actor))
  listen(`${model.graph}-hover`, (actor) => {
    const tie = actor < 0 || !shared.run ? null : [shared.run.actor[shared.position >> 2], actor]
    const pointed = tie && tie[0] !== undefined && tie[0] !== actor && (shared.position & 3) >= OPTIONS ? {tie} : null
    if (String(pointed?.tie) !== String(shared.pointed?.tie)) shared.share({pointed})
  })

  function point({target}) {
    const option = options[target.closest("button[value]")?.value]
    if (option?.index === shared.pointed?.option) return
    const tie = option && isTie(option.kind) ? [shared.run.actor[shared.position >> 2], option.choice] : null
    shared.share({pointed: option ? {option: option.index, tie} : null})
  }
  // A finger cannot hover, so its first tap on an option only points at it.
  let onlyPointing = false
  const byFinger = (event) => event.pointerType === "touch"
  body.onpointerdown = (event) =>
    onlyPointing = byFinger(event) && event.target.closest("button")?.value !== String(shared.pointed?.option)
  body.onpointerover = (event) => byFinger(event) || point(event)
  body.addEventListener("focusin", point)
  body.onpointerleave = (event) => byFinger(event) || shared.share({pointed: null})
  body.onclick = (event) => {
    const button = event.target.closest("button")
    if (button?.dataset.kind) {
      unfolded.delete(button.dataset.kind) || unfolded.add(button.dataset.kind)
      drawSoon()
    } else if (onlyPointing && event.detail) point(event)
    else if (button && options[button.value].kind !== "drift") ask("choice", options[button.value].choice)
  }
  tabs.onclick = ({target}) => {
    const {run, position} = shared
    const {name, kind} = run.variables[target.value] ?? {}
    if (kind === "continuous") ask("inspect", name)
    else if (name) run.variable[position >> 2] === Number(target.value) ? ask("inspect", "") : ask("variable", name)
  }
  takeRun()
  announce(`${model.graph}-wanted`)
}
