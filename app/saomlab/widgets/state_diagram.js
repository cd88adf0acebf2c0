const [WIDTH, HEIGHT, RADIUS] = [400, 360, 40]
const MOST_LABELLED = 12

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag)
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
  node.textContent = text
  return parent.appendChild(node)
}

function towards([x, y], [toX, toY], distance) {
  const length = Math.hypot(toX - x, toY - y)
  return [x + (toX - x) * distance / length, y + (toY - y) * distance / length]
}

// A curved arrow between two discs. It returns a point for a label: on the curve, or beside a short one.
function arrow(group, from, to, {gap, bend, width, head}) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]]
  const control = [from[0] + dx / 2 + dy * bend, from[1] + dy / 2 - dx * bend]
  const [start, tip, neck] = [towards(from, control, gap), towards(to, control, gap), towards(to, control, gap + head)]
  const side = [(tip[1] - neck[1]) * 0.5, (neck[0] - tip[0]) * 0.5]
  add(group, "path", {d: `M${start}Q${control} ${neck}`, fill: "none", stroke: "currentColor", "stroke-width": width})
  const corners = [1, -1].map((sign) => [neck[0] + sign * side[0], neck[1] + sign * side[1]])
  add(group, "path", {d: `M${tip}L${corners[0]} ${corners[1]}z`, fill: "currentColor"})
  if (Math.hypot(dx, dy) < 5 * gap) return towards([from[0] + dx / 2, from[1] + dy / 2], control, 45)
  return [0, 1].map((axis) => 0.5625 * start[axis] + 0.375 * control[axis] + 0.0625 * neck[axis])
}

function drawNetwork(group, ties) {
  const actors = [[0, -12], [-14, 11], [14, 11]]
  for (const [ego, alter] of ties) arrow(group, actors[ego], actors[alter], {gap: 3.5, bend: 0, width: 1.3, head: 5.5})
  for (const [cx, cy] of actors) add(group, "circle", {cx, cy, r: 2.8, fill: "var(--colour)"})
}

export function render({model}) {
  const svg = add(document.createDocumentFragment(), "svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "States, with the jumps between them",
  })
  let [states, arrows, position] = [[], [], 0]

  function build() {
    const {names, colours, notes, jump, ties, focus} = model.chain
    if (!names) return
    const hadFocus = svg.matches(":focus-within")
    svg.replaceChildren()
    svg.classList.toggle("networks", Boolean(ties))
    svg.classList.toggle("crowded", jump.length > MOST_LABELLED)
    const places = names.map((_, state) => {
      if (ties) return [(state % 8 + 0.5) * WIDTH / 8, (Math.floor(state / 8) + 0.5) * HEIGHT / 8]
      const angle = 2 * Math.PI * (state - 0.5) / names.length - Math.PI / 2
      const stretch = names.length === 4 ? Math.SQRT2 : 1
      return [WIDTH / 2 + 148 * stretch * Math.cos(angle), HEIGHT / 2 + 128 * stretch * Math.sin(angle)]
    })
    const [lines, labels] = [0, 1].map(() => add(svg, "g", {"aria-hidden": true}))
    arrows = []
    for (const [from, to, probability] of ties ? [] : jump) {
      const group = add(lines, "g", {class: "arrow", style: `--colour: ${colours[from]}`})
      const length = Math.hypot(places[to][0] - places[from][0], places[to][1] - places[from][1])
      const shape = {gap: RADIUS + 3, bend: 38 / length, width: 1 + 5 * probability, head: 9 + 7 * probability}
      const [x, y] = arrow(group, places[from], places[to], shape)
      const label = add(labels, "g", {class: "chance"})
      add(label, "rect", {x: x - 16, y: y - 8, width: 32, height: 16, rx: 6})
      add(label, "text", {x, y}, probability.toFixed(2))
      arrows.push({from, to, parts: [group, label]})
    }
    states = names.map((name, state) => {
      const jumps = jump.filter(([from]) => from === state).map(([, to, chance]) => `${names[to]} ${chance.toFixed(2)}`)
      const group = add(svg, "g", {
        class: `state ${state === focus ? "focus" : ""}`, role: "button", tabindex: state === focus ? 0 : -1,
        "aria-label": `${name} ${notes[state]}`, "aria-pressed": state === focus,
        "aria-description": jumps.length ? `Jumps to ${jumps.join(", ")}` : "Never left",
        transform: `translate(${places[state]})`, style: `--colour: ${colours[state]}; color: var(--ink)`,
      })
      group.onclick = () => model.send_msg(state)
      group.onkeydown = (event) => {
        const stride = {ArrowRight: 1, ArrowLeft: -1, ArrowDown: ties ? 8 : 1, ArrowUp: ties ? -8 : -1}[event.key]
        // After a click on a state, the keys still belong to the playback.
        if (window.labTabbing === false) return
        if (stride) states.at((state + stride) % names.length).focus()
        else if (event.key === "Enter" || event.key === " ") model.send_msg(state)
        else return
        event.preventDefault()
      }
      if (ties) {
        for (const part of ["body", "ring"]) add(group, "rect", {class: part, x: -22, y: -20, width: 44, height: 40, rx: 7})
        drawNetwork(group, ties[state])
        add(group, "title", {}, `${name}: ${notes[state]}`)
      } else {
        add(group, "circle", {class: "body", r: RADIUS, "stroke-width": 2})
        add(group, "circle", {class: "ring", r: RADIUS + 6})
        add(group, "text", {y: -8, style: `font-weight: 700; font-size: ${Math.min(16, 125 / name.length)}px`}, `${name} `)
        add(group, "text", {y: 12, style: "font-size: 13px"}, notes[state])
      }
      return group
    })
    if (hadFocus) states[focus].focus()
    light()
  }

  function light() {
    const {visited, jump} = model.chain
    if (!visited) return
    const at = Math.min(position, visited.length - 1)
    const [before, now] = [visited[at - 1], visited[at]]
    const next = new Set(jump.filter(([from]) => from === now).map(([, to]) => to))
    states.forEach((group, state) => {
      group.classList.toggle("now", state === now)
      group.classList.toggle("next", next.has(state))
    })
    for (const {from, to, parts} of arrows) {
      for (const part of parts) part.classList.toggle("open", from === now)
      parts[0].classList.toggle("taken", from === before && to === now)
    }
  }

  function onFrame({detail}) {
    if (position === detail.position) return
    position = detail.position
    light()
  }

  window.addEventListener(model.channel, onFrame)
  model.on("remove", () => window.removeEventListener(model.channel, onFrame))
  model.on("chain", build)
  build()
  window.dispatchEvent(new Event(`${model.channel}-wanted`))
  return svg
}
