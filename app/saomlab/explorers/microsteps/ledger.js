const MOST_LABELLED = 12
const LOG_LINES = 40

export function render({model, el}) {
  el.innerHTML = `<div class="ledger">
    <div class="matrix"><h2>Matrix <small>tap to toggle</small></h2>
      <canvas role="application" tabindex="0" aria-description="Arrow keys go through the cells. Enter toggles a tie."></canvas></div>
    <table class="counts" aria-label="Counts"></table><div class="log" role="log" aria-label="Log" aria-live="off" tabindex="0"></div></div>`
  const [canvas, counts, log] = ["canvas", ".counts", ".log"].map((selector) => el.querySelector(selector))
  for (const part of ["matrix", "counts", "log"]) el.querySelector(`.${part}`).hidden = !model.parts.includes(part)
  let [state, grid, size] = [null, null, 0]

  function drawMatrix({run, step, stage, over, pointed}) {
    if (!size || state?.count !== run.actors.length) return
    const {count, ties, present} = state
    canvas.width = canvas.height = Math.round(size * devicePixelRatio)
    const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)]
    pen.scale(devicePixelRatio, devicePixelRatio)
    const labelled = count <= MOST_LABELLED
    const cell = size / (count + labelled)
    grid = {cell, edge: labelled ? cell : 0, count}
    const gap = cell > 5 ? Math.min(1.5, cell / 9) : 0
    const ink = (name) => pen.fillStyle = pen.strokeStyle = style.getPropertyValue(`--${name}`)
    const box = (i, j, rows = 1, columns = 1) =>
      [grid.edge + j * cell, grid.edge + i * cell, Math.max(1.5, columns * cell - gap), Math.max(1.5, rows * cell - gap)]
    ink("wash")
    if (!gap) pen.fillRect(0, 0, size, size)
    for (let i = 0; gap && i < count; i++) {
      for (let j = 0; j < count; j++) if (i !== j && present[i] && present[j]) pen.fillRect(...box(i, j))
    }
    const ego = over || stage === WAIT ? -1 : run.actor[step]
    ink("selected")
    pen.globalAlpha = gap ? 0.3 : 0.7
    if (ego >= 0) pen.fillRect(...box(ego, 0, 1, count))
    pen.globalAlpha = 1
    ink("neutral")
    for (const key of ties) pen.fillRect(...box(Math.floor(key / count), key % count))
    if (stage === CHOICE && run.alter[step] >= 0) {
      ink(run.change[step] > 0 ? "added" : "dropped")
      pen.fillRect(...box(ego, run.alter[step]))
    }
    ink("selected")
    pen.lineWidth = 2
    if (pointed?.tie) pen.strokeRect(...box(...pointed.tie))
    Object.assign(pen, {font: `${Math.min(0.5 * cell, 18)}px ${style.fontFamily}`, textAlign: "center", textBaseline: "middle"})
    const put = (text, i, j) => pen.fillText(text, (j + 1.5) * cell - gap / 2, (i + 1.5) * cell, cell)
    for (let i = 0; labelled && i < count; i++) {
      ink("ink")
      put(run.actors[i], i, -1)
      put(run.actors[i], -1, i)
      for (let j = 0; j < count; j++) {
        ink(i === ego ? "ink" : "muted")
        if (ties.has(i * count + j)) pen.fillStyle = "#000"
        put(i === j ? "·" : Number(ties.has(i * count + j)), i, j)
      }
    }
    canvas.ariaLabel = `Adjacency matrix, ${ties.size} ties; senders in rows`
  }

  const {shared, listen, drawSoon, ask} = join(model, (now) => {
    const {run, step, stage} = now
    drawMatrix(now)
    const done = step + (stage === CHOICE)
    const tallies = run.variables.map(() => [0, 0, 0])
    for (let k = 0; k < done; k++) {
      const tally = tallies[run.variable[k]]
      tally[0] += 1
      tally[1] += run.change[k] !== 0
      tally[2] += run.net[k]
    }
    const stepping = [...run.variables.entries()].filter(([, {kind}]) => kind !== "continuous")
    const row = (words, k) => `<tr><th>${words}${stepping.map(([v]) => `<td>${tallies[v][k]}`).join("")}`
    const heads = stepping.map(([, {name, kind}]) => `<th>${kind === "network" ? "ties" : escape(name)}`).join("")
    write(counts, `<tr class="muted"><th>So far${heads}${["Opportunities", "Changes", "Net differences"].map(row).join("")}`)
    const lines = Array.from({length: Math.min(done, LOG_LINES)}, (_, back) => done - 1 - back).map((k) =>
      `<button tabindex="-1" value="${k}" title="Probability ${chance(run.probability[k])}${run.forced[k] ? ", set by hand" : ""}">
        <span class="muted">${number(run.time[k], 3)}</span> ${happened(run, k)}${run.forced[k] ? " ✎" : ""}</button>`)
    write(log, `<h2>Log</h2>${lines.join("") || '<span class="muted">No step yet.</span>'}`)
  })

  function tieAt({offsetX, offsetY}) {
    const tie = [offsetY, offsetX].map((pixels) => Math.floor((pixels - grid.edge) / grid.cell))
    return tie.every((actor) => actor >= 0 && actor < grid.count) && tie[0] !== tie[1] ? tie : null
  }
  canvas.onpointermove = (event) => {
    const tie = grid && tieAt(event)
    if (String(tie) === String(shared.pointed?.tie ?? null)) return
    canvas.title = tie ? tie.map((actor) => shared.run.actors[actor]).join(" → ") : ""
    shared.share({pointed: tie && {tie}})
  }
  canvas.onpointerleave = () => shared.share({pointed: null})
  canvas.onclick = (event) => grid && tieAt(event) && ask("tie", ...tieAt(event))
  let keyed = [0, 1]
  function keyTo(tie) {
    const [from, to] = (keyed = tie).map((actor) => shared.run.actors[actor])
    shared.share({pointed: {tie}})
    announce("lab-say", `${from} to ${to}: ${state.ties.has(tie[0] * grid.count + tie[1]) ? "a tie" : "no tie"}`)
  }
  canvas.onkeydown = (event) => {
    // After a click on the matrix, the keys still belong to the playback.
    if (!grid || window.labTabbing === false) return
    const stride = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key]
    const moved = (tie) => tie.map((actor, axis) => (actor + stride[axis] + grid.count) % grid.count)
    if (stride) keyTo(new Set(moved(keyed)).size === 2 ? moved(keyed) : moved(moved(keyed)))
    else if (event.key === "Enter") ask("tie", ...keyed)
    else return
    event.preventDefault()
  }
  canvas.onfocus = () => grid && canvas.matches(":focus-visible") && keyTo(Math.max(...keyed) < grid.count ? keyed : [0, 1])
  canvas.onblur = canvas.onpointerleave
  log.onclick = ({target}) => {
    const step = target.closest("button")?.value
    if (step) model.send_msg([4 * step + CHOICE, "go"])
  }
  listen(`${model.graph}-state`, (latest) => {
    if (latest.stamp === state?.stamp) return
    state = latest
    drawSoon()
  })
  // A canvas keeps its pixels when its size, the font or the theme changes.
  const resized = ([{contentRect}]) => {
    size = contentRect.width
    drawSoon()
  }
  const watcher = new ResizeObserver(resized)
  watcher.observe(canvas)
  document.fonts.load("1em Roboto").then(drawSoon)
  listen("lab-theme", () => setTimeout(drawSoon, 100))
  model.on("remove", () => watcher.disconnect())
  announce(`${model.graph}-wanted`)
}
