// What the boards of one explorer share: the run, the playback's position, the graph's state and the pointer.
const [WAIT, WHO, OPTIONS, CHOICE] = [0, 1, 2, 3]
const escape = (words) => String(words).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)
const number = (value, digits = 2) =>
  (Math.abs(value) >= 1e5 ? value.toExponential(1) : value.toFixed(digits)).replace(/^-(?=[0.]*$)/, "").replace("-", "−")
const chance = (value) => value > 0 && value < 0.0005 ? "<0.001" : value.toFixed(3)
const called = (name) => escape(/^\d+$/.test(name) ? `Actor ${name}` : name)
const announce = (name, detail) => dispatchEvent(new CustomEvent(name, {detail}))

// Calls `draw(shared)` once after any number of changes.
function join(model, draw) {
  const all = (window.labMicroSteps ??= new Map())
  if (!all.has(model.graph)) all.set(model.graph, {position: 0, pointed: null})
  const shared = all.get(model.graph)
  const until = new AbortController()
  let queued = false
  function drawSoon() {
    if (queued) return
    queued = true
    queueMicrotask(() => {
      queued = false
      if (!shared.run) return
      const count = shared.run.time.length
      const position = Math.min(shared.position, 4 * count)
      const step = position >> 2
      // At speed the stages would only flicker.
      draw({...shared, count, step, over: step === count, stage: shared.fast && step < count ? CHOICE : position & 3})
    })
  }
  const listen = (name, act) => addEventListener(name, ({detail}) => act(detail), {signal: until.signal})
  listen(model.playback, ({position, playing}) => {
    const moved = position !== shared.position
    if (!moved && playing === shared.playing) return
    const fast = playing && moved && (position - shared.position > 1 || performance.now() - shared.movedAt < 120)
    shared.share({position, playing, fast, movedAt: performance.now(), pointed: null})
  })
  listen(`${model.graph}-shared`, drawSoon)
  shared.share = (news) => announce(`${model.graph}-shared`, Object.assign(shared, news))
  model.on("remove", () => until.abort())
  announce(`${model.playback}-wanted`)
  drawSoon()
  return {shared, listen, drawSoon, ask: (...what) => model.send_msg([shared.position, ...what])}
}

// Rewriting what has not changed would lose the pointer's place and the focus.
function write(element, html) {
  if (element.written === html) return
  const focused = element.querySelector("button:focus")
  element.innerHTML = element.written = html
  if (!focused || window.labTabbing === false) return
  const buttons = [...element.querySelectorAll("button:enabled")]
  const same = ({value, dataset}) => value === focused.value && dataset.kind === focused.dataset.kind
  ;(buttons.find(same) ?? element).focus()
}

function happened(run, step) {
  const [actor, alter, change] = [run.actors[run.actor[step]], run.actors[run.alter[step]], run.change[step]]
  const variable = run.variables[run.variable[step]]
  const tone = change > 0 ? "added" : change < 0 ? "dropped" : "neutral"
  const words = !change ? `keeps ${variable.kind === "network" ? "the ties" : variable.name}`
    : variable.kind === "network" ? `${change > 0 ? "adds" : "drops"} → ${alter}`
    : `${variable.name} ${change > 0 ? "↑" : "↓"}`
  return `${escape(actor)} <span style="color: var(--${tone}-ink)">${escape(words)}</span>`
}
