const ICONS = {
  start: "M6 5h2v14H6zM19 5v14l-10-7z",
  back: "M15.5 5.5 14 4l-8 8 8 8 1.5-1.5L9 12z",
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  step: "M8.5 5.5 10 4l8 8-8 8-1.5-1.5L15 12z",
  end: "M16 5h2v14h-2zM5 5v14l10-7z",
}
const icon = (name) => `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`
const control = (name, label, key) =>
  `<button class="${name}" aria-label="${label}" title="${label} (${key})">${icon(name)}</button>`

// A lesson holds several controls. The keys go to the one in view that was used last.
const bars = (window.labPlaybacks ??= [])

// Space presses a button that was reached with Tab, but after a click on one it should still play.
if (!("labTabbing" in window)) {
  window.labTabbing = true
  addEventListener("pointerdown", () => window.labTabbing = false, true)
  addEventListener("keydown", ({key}) => window.labTabbing ||= key === "Tab", true)
}

function ownsKey(target, key) {
  if (key !== " ") return target.matches("input, textarea, select, [contenteditable], [role=combobox], [role=option], [role=tab]")
  return target.matches("input[type=text], input[type=search], textarea, [contenteditable], [role=option]") ||
    window.labTabbing && target.matches("button, summary, select, input:not([type=range], [type=number]), [role=combobox], [role=tab]")
}

function inView(element) {
  const {top, bottom, width} = element.getBoundingClientRect()
  return width > 0 && bottom > 0 && top < window.innerHeight
}

export function render({model, el, view}) {
  el.innerHTML = `<div class="bar" role="group" aria-label="Playback">
    ${control("start", "To the start", "Home")}${control("back", "Back", "←")}${control("play", "Play", "Space")}
    ${control("step", "Step", "→")}${control("end", "To the end", "End")}
    <input type="range" min="0" aria-label="Position"><output aria-live="off"></output>
    <select aria-label="Speed" title="Speed (+ and −)">
      ${model.speeds.map((speed) => `<option value="${speed}" ${speed === model.speed ? "selected" : ""}>${speed}×</option>`).join("")}
    </select></div>`
  const [bar, scrub, caption, speed, play] =
    [".bar", "input", "output", "select", ".play"].map((selector) => el.querySelector(selector))
  let cursor = model.position
  let animation = null

  function captionAt(position) {
    const {caption, stages, end, unit, digits} = model
    if (stages === 1) return `${caption} ${(position * unit).toFixed(digits)} of ${(end * unit).toFixed(digits)}`
    return position >= end ? "The end" : `${caption} ${Math.floor(position / stages) + 1}, stage ${position % stages + 1}`
  }

  function draw() {
    const at = Math.min(cursor, model.end)
    const position = Math.floor(at)
    scrub.max = model.end
    scrub.value = position
    scrub.ariaValueText = caption.textContent = captionAt(position)
    caption.style.minWidth = `${captionAt(model.end - 1).length - 1}ch`
    const frame = {position, fraction: at - position, playing: model.playing}
    for (const script of view.model.js_event_callbacks.frame ?? []) script.execute(view.model, frame)
    window.dispatchEvent(new CustomEvent(model.channel, {detail: frame}))
  }

  function rest(position) {
    cursor = Math.max(0, Math.min(model.end, Math.floor(position)))
    model.position = cursor
    model.playing = false
    draw()
  }

  function spend(time) {
    while (time > 0 && cursor < model.end) {
      const position = Math.floor(cursor)
      const duration = model.durations[position] ?? 1
      const left = (position + 1 - cursor) * duration
      cursor = time < left ? cursor + time / duration : position + 1
      time -= left
    }
  }

  function followPlaying() {
    play.innerHTML = icon(model.playing ? "pause" : "play")
    play.ariaLabel = model.playing ? "Pause" : "Play"
    cancelAnimationFrame(animation)
    if (!model.playing) return
    if (cursor >= model.end) cursor = 0
    let before = null
    animation = requestAnimationFrame(function advance(now) {
      // A tab that was hidden carries on from where it was.
      spend(Math.min(now - (before ?? now), 250) / 1000 * model.pace * model.speed)
      before = now
      if (cursor >= model.end || !bar.isConnected) return rest(cursor)
      draw()
      animation = requestAnimationFrame(advance)
    })
  }

  const changeSpeed = (by) => model.speed = model.speeds[speed.selectedIndex + by] ?? model.speed
  const actions = {
    start: () => rest(0),
    back: () => rest(Math.min(cursor, model.end) - 1),
    play: () => model.playing ? rest(cursor) : model.playing = true,
    step: () => rest(cursor + 1),
    end: () => rest(model.end),
  }
  const keys = {
    " ": actions.play, ArrowLeft: actions.back, ArrowRight: actions.step, Home: actions.start, End: actions.end,
    "+": () => changeSpeed(1), "-": () => changeSpeed(-1),
  }

  function onKey(event) {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || bars.find(inView) !== bar) return
    const target = event.composedPath()[0]
    if (event.defaultPrevented || ownsKey(target, event.key) && !(bar.contains(target) && event.key !== " ")) return
    event.preventDefault()
    keys[event.key]()
  }

  for (const [name, action] of Object.entries(actions)) el.querySelector(`.${name}`).onclick = action
  scrub.oninput = () => {
    cursor = scrub.valueAsNumber
    draw()
  }
  scrub.onchange = () => rest(scrub.valueAsNumber)
  speed.onchange = () => model.speed = Number(speed.value)
  for (const use of ["pointerdown", "focusin"]) {
    bar.addEventListener(use, () => bars.unshift(...bars.splice(bars.indexOf(bar), 1)))
  }
  bars.push(bar)
  const until = new AbortController()
  addEventListener("keydown", onKey, until)

  model.on("msg:custom", rest)
  model.on("position", () => {
    cursor = model.position
    draw()
  })
  model.on("speed", () => speed.value = model.speed)
  model.on("playing", () => {
    followPlaying()
    if (!model.playing && cursor !== model.position) rest(cursor)
  })
  model.on(["end", "revision", "caption", "unit", "digits"], draw)
  model.on("remove", () => {
    cancelAnimationFrame(animation)
    until.abort()
    bars.splice(bars.indexOf(bar), 1)
  })
  // A component that is drawn after this one asks for the frame that it missed.
  for (const name of [`${model.channel}-wanted`, "lab-theme"]) addEventListener(name, () => bar.isConnected && draw(), until)
  followPlaying()
  draw()
}
